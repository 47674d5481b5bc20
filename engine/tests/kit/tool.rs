//! Runs the tools, and builds the games that are written in C for these tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub const ENGINE: &str = env!("CARGO_BIN_EXE_parlor-engine");

/// The exit code and output of a command that has finished.
#[derive(Debug, PartialEq)]
pub struct CommandOutput {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl CommandOutput {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { code: output.status.code(), out, err }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    pub fn assert_refused(self, cause: &str) {
        assert!(matches!(self.code, Some(1 | 2)) && self.err.contains(cause), "{self:?}");
        assert_eq!(self.out, "");
    }
}

/// Runs `parlor-engine plugin` with these arguments, which are separated by spaces.
pub fn plugin(words: &str) -> CommandOutput {
    CommandOutput::of(Command::new(ENGINE).arg("plugin").args(words.split_whitespace()))
}

/// The steps that a report lists.
pub fn moves(report: &str) -> Vec<&str> {
    let list = report.split_once("\nmoves:").map_or("", |(_, list)| list);
    let lines = list.lines().take_while(|line| !line.starts_with("repeat:"));
    lines.filter_map(|line| Some(line.split_once(". ")?.1)).collect()
}

/// A script or a build of a game in C, which is deleted when this is dropped.
pub struct TestGame {
    pub path: PathBuf,
    _folder: TempDir,
}

impl TestGame {
    pub fn race(definitions: &str) -> Self {
        Self::build("race", definitions)
    }

    pub fn spy(definitions: &str) -> Self {
        Self::build("spy", definitions)
    }

    pub fn shuttle(definitions: &str) -> Self {
        Self::build("shuttle", definitions)
    }

    pub fn script(source: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("game.js");
        fs::write(&path, source).unwrap();
        Self { path, _folder: folder }
    }

    /// Compiles the game. Each word of `definitions` is passed to the compiler with `-D`.
    fn build(name: &str, definitions: &str) -> Self {
        let (engine, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), TempDir::new().unwrap());
        let path = folder.path().join(format!("the {name}.so"));
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-I"]).arg(engine.join("../games/abi/include"));
        cc.args(definitions.split_whitespace().map(|word| format!("-D{word}")));
        CommandOutput::of(cc.arg(engine.join(format!("tests/kit/{name}.c"))).arg("-o").arg(&path))
            .ok();
        Self { path, _folder: folder }
    }

    /// Checks the game, asserts which check fails and with what problem, and returns the report.
    #[track_caller]
    pub fn report(&self, flags: &str, check: &str, problem: &str) -> String {
        let output = self.run("check", flags);
        assert_eq!(output.code, Some(1), "{output:?}");
        assert!(output.out.starts_with(&format!("FAILED {check}: ")), "{}", output.out);
        assert!(output.out.lines().nth(1).unwrap().contains(problem), "{}", output.out);
        let debug_text = ["Some(", "Ok(", "Err(", "Seats(", "State(", " { ", "\\u{", "[\""];
        assert!(!debug_text.iter().any(|it| output.out.contains(it)), "{}", output.out);
        output.out
    }

    pub fn run(&self, tool: &str, flags: &str) -> CommandOutput {
        let mut command = Command::new(ENGINE);
        CommandOutput::of(
            command.args(["plugin", tool]).arg(&self.path).args(flags.split_whitespace()),
        )
    }
}
