//! An engine on a port of its own, and an account with a home of its own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::process::{Ended, Process};
use crate::sibling;

pub const PARLOR: &str = env!("CARGO_BIN_EXE_parlor");

pub struct World {
    engine: Process,
    pub address: String,
    pub folder: TempDir,
    /// Every command's `PARLOR_KEY`.
    pub key: String,
    flags: String,
}

impl World {
    pub fn new() -> Self {
        Self::with(tempfile::tempdir().unwrap(), "")
    }

    /// The engine needs an API key.
    pub fn keyed() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = engine_in(folder.path());
        command.args(["keys", "create", "acme", "--api-keys", "keys.txt"]);
        let key = Process::spawn(&mut command).end().ok().trim().to_owned();
        Self { key, ..Self::with(folder, "--api-keys keys.txt") }
    }

    /// The engine runs in `folder`, with these flags.
    pub fn with(folder: TempDir, flags: &str) -> Self {
        let (engine, address) = start_engine(folder.path(), "127.0.0.1:0", flags);
        Self { engine, address, folder, key: String::new(), flags: flags.to_owned() }
    }

    pub fn kill_engine(&mut self) {
        self.engine.kill();
    }

    pub fn restart_engine(&mut self) {
        self.engine = start_engine(self.folder.path(), &self.address, &self.flags).0;
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub fn file_of(&self, id: &str) -> PathBuf {
        self.home().join(format!("sessions/{id}.json"))
    }

    pub fn record_of(&self, id: &str) -> Value {
        serde_json::from_slice(&fs::read(self.file_of(id)).unwrap()).unwrap()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = in_folder(program, self.folder.path());
        command.env("PARLOR_HOME", self.home()).env("PARLOR_SERVER", &self.address);
        command.env("PARLOR_KEY", &self.key);
        command
    }

    /// `parlor` with the words of `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(PARLOR);
        command.args(line.split_whitespace());
        command
    }

    pub fn spawn(&self, line: &str) -> Process {
        Process::spawn(&mut self.command(line))
    }

    pub fn run(&self, line: &str) -> Ended {
        self.spawn(line).feed(b"")
    }

    pub fn spawn_and_feed(&self, line: &str, input: &str) -> Ended {
        self.spawn(line).feed(input.as_bytes())
    }

    /// Runs it from another account.
    pub fn run_elsewhere(&self, line: &str) -> Ended {
        Process::spawn(&mut self.command_elsewhere(line)).feed(b"")
    }

    pub fn command_elsewhere(&self, line: &str) -> Command {
        let mut command = self.command(line);
        command.env("PARLOR_HOME", self.folder.path().join("elsewhere"));
        command
    }

    /// Starts a session between Ann, on this account, and Bob, on the other.
    pub fn create_for_two(&self, setup: &str) -> String {
        let (id, invite) = self.create(&format!("{setup} --invite --name Ann"));
        self.run_elsewhere(&format!("join {invite} --name Bob --no-play")).ok();
        id
    }

    /// Starts a session, and gives its id and its invite, which may be empty.
    pub fn create(&self, setup: &str) -> (String, String) {
        let out = self.run(&format!("new {setup}")).ok();
        let (id, invite) = out.split_once('\n').unwrap();
        (id.to_owned(), invite.trim().to_owned())
    }

    pub fn session(&self, id: &str) -> Value {
        self.run(&format!("show {id} --json")).json()["session"].take()
    }
}

/// A program that knows nothing of the real account.
pub fn in_folder(program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", folder).current_dir(folder);
    command
}

/// Makes sure that the `parlor-engine` beside [`PARLOR`] is up to date, and returns its path.
pub fn build_engine() -> PathBuf {
    sibling::build_beside(PARLOR, "parlor-engine")
}

fn engine_in(folder: &Path) -> Command {
    in_folder(build_engine(), folder)
}

/// A `parlor` with no engine beside it, and the folder that holds it.
pub fn lone_parlor() -> (String, TempDir) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = folder.path().join("parlor");
    fs::hard_link(PARLOR, &path).unwrap();
    (path.to_str().unwrap().to_owned(), folder)
}

fn start_engine(folder: &Path, listen: &str, flags: &str) -> (Process, String) {
    let mut command = engine_in(folder);
    command.args(["serve", "--listen", listen, "--store", "sqlite:parlor.db"]);
    let mut engine = Process::spawn(command.args(flags.split_whitespace()));
    engine.err.until("listening on 127.0.0.1:");
    let port: String = engine.err.until("\n").chars().take_while(char::is_ascii_digit).collect();
    (engine, format!("127.0.0.1:{port}"))
}
