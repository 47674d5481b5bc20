//! A PostgreSQL server of the test's own, to stop, crash and freeze. It needs `initdb` and
//! `postgres` on PATH. Waiting here blocks the thread.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

use super::{Log, TestStore};

/// The user that runs the server when the tests run as root, which PostgreSQL refuses.
const NOBODY: u32 = 65534;

/// A running server. It is stopped, and its data removed, when this is dropped.
pub struct Postgres {
    pub port: u16,
    settings: Vec<String>,
    server: Option<Child>,
    frozen: Vec<Pid>,
    folder: TempDir,
}

impl Postgres {
    /// The password of the user `parlor`.
    pub const PASSWORD: &str = "open-sesame";

    pub fn start() -> Self {
        Self::start_with(&[], &[])
    }

    /// Settings are `name=value`. The files go in the data folder.
    pub fn start_with(settings: &[&str], files: &[(&str, &str)]) -> Self {
        // The port is below the ephemeral range, so that it is still free after a restart.
        let ports = std::iter::repeat_with(|| rand::random_range(10_000..30_000));
        let mut free = ports.filter(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok());
        let mut postgres = Self {
            port: free.next().unwrap(),
            settings: settings.iter().map(|setting| format!("--{setting}")).collect(),
            server: None,
            frozen: Vec::new(),
            folder: TempDir::new().unwrap(),
        };
        chown(postgres.folder.path(), owner(), owner()).unwrap();
        postgres.write("password", Self::PASSWORD);
        let options = "-D data -U parlor --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N";
        let made = postgres.command("initdb").args(options.split(' ')).output();
        let made = made.expect("initdb must be on PATH");
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        files.iter().for_each(|(name, text)| postgres.write(&format!("data/{name}"), text));
        postgres.restart();
        postgres
    }

    pub fn url(&self) -> String {
        format!("postgres://parlor:{}@127.0.0.1:{}/postgres", Self::PASSWORD, self.port)
    }

    /// An empty store on this server.
    pub fn store(&self) -> TestStore {
        TestStore::schema_at(&self.url())
    }

    /// Ends every connection, and shuts down cleanly.
    pub fn stop(&mut self) {
        self.end(Signal::INT);
    }

    /// Stops the server without a clean shutdown, so the next start recovers from the write-ahead
    /// log.
    pub fn crash(&mut self) {
        self.end(Signal::QUIT);
    }

    /// Stops the server if it runs, starts it on the same port, and waits until it is ready.
    pub fn restart(&mut self) {
        self.stop();
        let mut command = self.command("postgres");
        command.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string()]);
        let mut server = command.args(&self.settings).stderr(Stdio::piped()).spawn().unwrap();
        let log = Log::follow(server.stderr.take().unwrap());
        self.server = Some(server);
        log.wait_for("ready to accept connections");
    }

    /// Suspends the server's processes. Connections stay open, but nothing answers until `thaw`.
    pub async fn freeze(&mut self) {
        let client = self.store().connect().await;
        let server = Pid::from_child(self.server.as_ref().expect("the server runs"));
        kill_process(server, Signal::STOP).unwrap();
        let children = client.query_scalar("SELECT pid FROM pg_stat_activity", &[]).await.unwrap();
        self.frozen = children.into_iter().filter_map(Pid::from_raw).chain([server]).collect();
        self.frozen.iter().for_each(|&process| _ = kill_process(process, Signal::STOP));
    }

    pub fn thaw(&mut self) {
        self.frozen.drain(..).for_each(|process| _ = kill_process(process, Signal::CONT));
    }

    fn end(&mut self, signal: Signal) {
        self.thaw();
        if let Some(mut server) = self.server.take() {
            _ = kill_process(Pid::from_child(&server), signal);
            _ = server.wait();
        }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        if let Some(owner) = owner() {
            command.uid(owner).gid(owner);
        }
        command
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        fs::write(&path, text).unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
        chown(&path, owner(), owner()).unwrap();
    }
}

fn owner() -> Option<u32> {
    geteuid().is_root().then_some(NOBODY)
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
