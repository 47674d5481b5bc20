//! Runs the tools, and builds the game in `race.c`.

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

/// A build of `race.c`, which is deleted when this is dropped.
pub struct Race {
    pub path: PathBuf,
    _folder: TempDir,
}

impl Race {
    /// Compiles the game. Each word of `definitions` is passed to the compiler with `-D`.
    pub fn with(definitions: &str) -> Self {
        let (engine, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), TempDir::new().unwrap());
        let path = folder.path().join("the race.so");
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-I"]).arg(engine.join("../games/abi/include"));
        cc.args(definitions.split_whitespace().map(|word| format!("-D{word}")));
        CommandOutput::of(cc.arg(engine.join("tests/kit/race.c")).arg("-o").arg(&path)).ok();
        Self { path, _folder: folder }
    }

    pub fn run(&self, tool: &str, flags: &str) -> CommandOutput {
        let mut command = Command::new(ENGINE);
        CommandOutput::of(
            command.args(["plugin", tool]).arg(&self.path).args(flags.split_whitespace()),
        )
    }
}
