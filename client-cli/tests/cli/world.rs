//! An engine on a port of its own, and an account with a home of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::process::{Ended, Process};

pub const PARLOR: &str = env!("CARGO_BIN_EXE_parlor");

pub struct World {
    engine: Process,
    pub address: String,
    pub folder: TempDir,
}

impl World {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (engine, address) = start_engine(folder.path(), "127.0.0.1:0");
        Self { engine, address, folder }
    }

    pub fn kill_engine(&mut self) {
        self.engine.kill();
    }

    pub fn restart_engine(&mut self) {
        self.engine = start_engine(self.folder.path(), &self.address).0;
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
        let mut command = Command::new(program);
        command.env("PARLOR_HOME", self.home()).env("PARLOR_SERVER", &self.address);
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

    /// Runs it from another account.
    pub fn run_elsewhere(&self, line: &str) -> Ended {
        let home = self.folder.path().join("elsewhere");
        Process::spawn(self.command(line).env("PARLOR_HOME", home)).feed(b"")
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

fn start_engine(folder: &Path, listen: &str) -> (Process, String) {
    let engine = Path::new(PARLOR).with_file_name("parlor-engine");
    assert!(engine.exists(), "{} is missing: run `cargo build --workspace`", engine.display());
    let mut command = Command::new(engine);
    command.env_clear().env("HOME", folder).current_dir(folder);
    command.args(["serve", "--listen", listen, "--store", "sqlite:parlor.db"]);
    let mut engine = Process::spawn(&mut command);
    engine.err.until("listening on 127.0.0.1:");
    let port: String = engine.err.until("\n").chars().take_while(char::is_ascii_digit).collect();
    (engine, format!("127.0.0.1:{port}"))
}
