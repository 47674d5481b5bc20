//! The real binary as a child process. Waiting here blocks the thread, so a test whose clients
//! must go on meanwhile needs `#[tokio::test(flavor = "multi_thread")]`.

use std::ffi::{OsStr, OsString};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::{env, fs};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::{Client, Log, TestStore};

const READY: &str = "listening on ";

/// How to start an engine. It runs in a temporary folder, which is also its home.
#[derive(Clone)]
pub struct Launch {
    folder: Arc<TempDir>,
    arguments: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    _store: Option<TestStore>,
}

impl Launch {
    /// A launch with no settings at all.
    pub fn bare() -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        Self { folder, arguments: Vec::new(), environment: Vec::new(), _store: None }
    }

    /// A launch on this store and a free port. Both are set by environment variables, so that flags
    /// can override them.
    pub fn on(store: TestStore) -> Self {
        let launch = Self { _store: Some(store.clone()), ..Self::bare() };
        launch.env("PARLOR_LISTEN", "127.0.0.1:0").env("PARLOR_STORE", store.setting)
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().into()));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.push((name.into(), value.as_ref().into()));
        self
    }

    /// Writes a file that the engine finds under this relative path.
    pub fn file(self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// The command, for running subcommands that exit by themselves. `TEST_ENGINE` can name another
    /// binary to test.
    pub fn command(&self) -> Command {
        let program = env::var_os("TEST_ENGINE").map(|path| std::path::absolute(path).unwrap());
        let mut command =
            Command::new(program.unwrap_or(env!("CARGO_BIN_EXE_parlor-engine").into()));
        for (name, _) in env::vars_os() {
            if ["PARLOR_", "XDG_"].iter().any(|ours| name.to_string_lossy().starts_with(ours)) {
                command.env_remove(name);
            }
        }
        let folder = self.folder.path();
        // A killed engine cannot remove its temporary files.
        command.current_dir(folder).env("HOME", folder).env("TMPDIR", folder);
        command.args(&self.arguments).envs(self.environment.clone()).stdin(Stdio::null());
        command
    }

    /// Starts the engine, and waits until it is listening.
    pub fn start(&self) -> Process {
        let (child, log) = self.spawn();
        let line = log.wait_for(READY);
        let after = line.split_once(READY).unwrap().1;
        let address = after.split([' ', '"']).next().unwrap().parse().unwrap();
        Process { address, log, launch: self.clone(), child }
    }

    /// Starts an engine that is expected to exit with an error, and returns its standard error.
    pub fn startup_error(&self) -> String {
        let (mut child, log) = self.spawn();
        let stderr = log.whole();
        let status = child.0.wait().unwrap();
        assert!(matches!(status.code(), Some(1 | 2)), "{status}:\n{stderr}");
        stderr
    }

    fn spawn(&self) -> (KilledOnDrop, Log) {
        let mut child = self.command().stderr(Stdio::piped()).spawn().unwrap();
        let log = Log::follow(child.stderr.take().unwrap());
        (KilledOnDrop(child), log)
    }
}

/// A running engine, killed when dropped.
pub struct Process {
    // This field is first, so that the process is killed before its folder is removed.
    child: KilledOnDrop,
    pub address: SocketAddr,
    pub log: Log,
    pub launch: Launch,
}

impl Process {
    /// A client with a connection of its own.
    pub fn client(&self) -> Client {
        Client::new(self.address)
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child.0)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    /// Sends SIGKILL, and waits for the exit.
    pub fn kill(&mut self) {
        self.child.0.kill().unwrap();
        self.child.0.wait().unwrap();
    }

    /// Sends SIGTERM, and waits for the exit.
    pub fn terminate(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.wait()
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.log.whole();
        self.child.0.wait().unwrap()
    }

    /// Kills the engine if it still runs, and starts another on the same store and a new port.
    pub fn restart(&mut self) {
        self.kill();
        *self = self.launch.start();
    }
}

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
