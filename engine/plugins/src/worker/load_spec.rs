//! How a game gets into a sandboxed process. Workers and the author's tools both go this way, so
//! that a game cannot behave differently in them.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs, io};

use super::sandbox::{self, Confinement, Protections};
use crate::{Library, LoadError};

/// What a sandboxed process loads. It crosses to that process as command-line arguments.
pub struct LoadSpec {
    /// The game's library, or the interpreter of its script.
    pub(crate) library: PathBuf,
    pub(crate) digest: String,
    /// How many bytes the game may take.
    pub(crate) memory: u64,
    pub(crate) script: Option<ScriptSpec>,
}

pub(crate) struct ScriptSpec {
    pub path: PathBuf,
    /// What errors call the script.
    pub name: String,
}

/// A thread that is in the sandbox, and has not run any of the game's code yet.
pub struct Sandbox<'a> {
    spec: &'a LoadSpec,
    source: Vec<u8>,
    confinement: Confinement,
    pub(crate) protections: Protections,
}

impl LoadSpec {
    /// A command that runs this binary's `subcommand` with the spec as its arguments, and with none
    /// of this process's environment.
    pub fn command(&self, subcommand: &[&str]) -> io::Result<Command> {
        let mut command = Command::new(own_binary()?);
        command.arg0(env!("CARGO_PKG_NAME")).args(subcommand).arg("--");
        command.arg(&self.library).args([self.digest.clone(), self.memory.to_string()]);
        if let Some(ScriptSpec { path, name }) = &self.script {
            command.arg(path).arg(name);
        }
        command.env_clear().current_dir("/");
        Ok(command)
    }

    /// Reads the arguments that [`Self::command`] gave.
    pub fn from_arguments(arguments: &[OsString]) -> io::Result<Self> {
        let text = |argument: &OsString| argument.to_string_lossy().into_owned();
        let [library, digest, memory, script @ ..] = arguments else {
            return Err(io::Error::other("expected a library, a digest and a memory limit"));
        };
        let memory = text(memory).parse().map_err(io::Error::other)?;
        let script = script
            .first_chunk()
            .map(|[path, name]| ScriptSpec { path: path.into(), name: text(name) });
        Ok(Self { library: library.into(), digest: text(digest), memory, script })
    }

    /// Puts a process that [`Self::command`] started into the sandbox, which it cannot leave.
    pub fn enter_sandbox(&self) -> io::Result<Sandbox<'_>> {
        self.enter(Confinement::Child)
    }

    pub(crate) fn enter(&self, confinement: Confinement) -> io::Result<Sandbox<'_>> {
        let source = self.script.as_ref().map(|script| fs::read(&script.path)).transpose()?;
        let protections = sandbox::enter(&self.library, self.memory, confinement)?;
        Ok(Sandbox { spec: self, source: source.unwrap_or_default(), confinement, protections })
    }
}

impl Sandbox<'_> {
    /// Loads the game, and then forbids the system calls that only loading needs.
    pub fn load(self) -> io::Result<Result<Library, LoadError>> {
        let LoadSpec { library, digest, script, .. } = self.spec;
        let game = match script {
            Some(script) => Library::open_script(library, &script.name, &self.source, digest),
            None => Library::open(library, digest),
        };
        sandbox::finish_loading(self.protections, self.confinement)?;
        Ok(game)
    }
}

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Names the engine's binary, for a process that cannot run as a worker itself, such as a test.
/// Only the first call counts.
pub fn set_program(engine: PathBuf) {
    _ = PROGRAM.set(engine);
}

/// On Linux this stays the running binary, even after an upgrade replaces its file.
fn own_binary() -> io::Result<PathBuf> {
    if let Some(program) = PROGRAM.get() {
        return Ok(program.clone());
    }
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { env::current_exe() }
}
