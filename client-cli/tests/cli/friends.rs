//! Follows each recipe of `docs/players/friends.md`, with two accounts on loopback.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::process::Process;
use crate::world::{PARLOR, in_folder};

const PAGE: &str = include_str!("../../../docs/players/friends.md");

/// The commands under a heading, each with the name of the player who types it.
fn commands(heading: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let section = PAGE.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let blocks = section.split("```").skip(1).step_by(2);
    let lines = blocks.flat_map(|block| block.strip_prefix("console\n").unwrap().lines());
    lines.map(|line| line.split_once("$ ").unwrap())
}

/// Ann's and Bob's machines, as two home folders.
struct Machines {
    homes: TempDir,
    /// The engine, once it runs, and the address that stands in for port 50051.
    engine: Option<(Process, String)>,
    invite: String,
    players: Vec<Process>,
}

impl Machines {
    fn new() -> Self {
        let homes = tempfile::tempdir().unwrap();
        for name in ["ann", "bob"] {
            fs::create_dir(homes.path().join(name)).unwrap();
        }
        Self { homes, engine: None, invite: String::new(), players: Vec::new() }
    }

    fn spawn(&self, name: &str, line: &str) -> Process {
        let programs = Path::new(PARLOR).parent().unwrap().display();
        let mut shell = in_folder("sh", &self.homes.path().join(name));
        shell.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
        let mut line = line.replace("ADDRESS", "127.0.0.1");
        if let Some((_, address)) = &self.engine {
            // The tunnel's near end leads to the engine too.
            line = line.replace("127.0.0.1:50051", address).replace("127.0.0.1:50052", address);
            shell.env("PARLOR_LISTEN", address);
        }
        // With `exec`, killing the process kills the program and not only its shell.
        let script = format!("exec env {}", line.replace("INVITE", &self.invite));
        Process::at_terminal(shell.args(["-c", &script]))
    }

    fn start_engine(&mut self, line: &str) {
        let mut engine = self.spawn("ann", &line.replace("0.0.0.0:50051", "127.0.0.1:0"));
        engine.err.until("listening on ");
        let address = engine.err.until(" ");
        self.engine = Some((engine, address));
    }

    fn type_in(&mut self, name: &str, line: &str) {
        if line.starts_with("parlor-engine serve ") {
            self.start_engine(line);
        } else if line.contains("parlor play ") {
            let mut player = self.spawn(name, line);
            player.out.until("parlor join ");
            self.invite = player.out.until("\n");
            self.players.push(player);
        } else if line.starts_with("parlor join ") {
            self.players.push(self.spawn(name, line));
        } else {
            self.spawn(name, line).end().ok();
        }
    }

    /// Both see the board from their own side, leave, and come back with `resume`.
    fn assert_both_play(mut self, resume: &str) {
        let players = std::mem::take(&mut self.players);
        assert_eq!(players.len(), 2);
        for (mut player, (name, side)) in
            players.into_iter().zip([("ann", "White"), ("bob", "Black")])
        {
            player.out.until(&format!("numbered for {side}"));
            player.enter("quit");
            player.end().ok();
            self.spawn(name, resume).out.until(&format!("numbered for {side}"));
        }
    }
}

#[test]
fn friends_meet_on_a_trusted_network() {
    let mut machines = Machines::new();
    for (name, line) in commands("On a network that you trust") {
        machines.type_in(name, line);
    }
    machines.assert_both_play("parlor resume");
}

/// SSH itself is not run: Bob connects straight to where his tunnel would lead.
#[test]
fn friends_meet_through_a_tunnel() {
    let mut machines = Machines::new();
    // An engine that `parlor` started would outlive the test.
    machines.start_engine("parlor-engine serve --listen 127.0.0.1:0");
    for (name, line) in commands("Through an SSH tunnel") {
        if line.starts_with("ssh ") {
            assert!(line.contains(" -L 50052:127.0.0.1:50051 "), "{line}");
        } else {
            machines.type_in(name, line);
        }
    }
    machines.assert_both_play("parlor resume");
}

#[test]
#[ignore = "needs openssl"]
fn friends_meet_with_a_key_and_a_certificate() {
    let mut machines = Machines::new();
    for (name, line) in commands("Over the internet") {
        if name == "bob" {
            let homes = machines.homes.path();
            fs::copy(homes.join("ann/tls.crt"), homes.join("bob/tls.crt")).unwrap();
        }
        machines.type_in(name, line);
    }
    machines.assert_both_play("parlor resume --ca tls.crt");
}
