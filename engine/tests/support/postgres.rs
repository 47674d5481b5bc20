//! A PostgreSQL server of the test's own, to stop, crash, freeze and copy. It needs PostgreSQL's
//! programs on PATH. Waiting here blocks the thread.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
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
        let mut postgres =
            Self::without_data(settings.iter().map(|it| format!("--{it}")).collect());
        postgres.write("password", Self::PASSWORD);
        let options = "-D data -U parlor --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N";
        postgres.run("initdb", options.split(' '));
        files.iter().for_each(|(name, text)| postgres.write(&format!("data/{name}"), text));
        postgres.restart();
        postgres
    }

    /// A second server that follows this one.
    pub fn standby(&self) -> Self {
        self.copy(&["--write-recovery-conf"])
    }

    /// A physical copy that goes its own way, as one made from a snapshot of the disk would.
    pub fn physical_clone(&self) -> Self {
        self.copy(&[])
    }

    pub fn promote(&self) {
        self.run("pg_ctl", ["promote", "-D", "data"]);
    }

    /// Runs one of PostgreSQL's programs in the server's folder, and returns its output.
    pub fn run<'a>(&self, program: &str, arguments: impl IntoIterator<Item = &'a str>) -> String {
        let done = self.command(program).args(arguments).output();
        let done = done.unwrap_or_else(|error| panic!("{program} must be on PATH: {error}"));
        assert!(done.status.success(), "{program}: {}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8(done.stdout).unwrap()
    }

    /// A port below the ephemeral range, so that it is still free after a restart.
    pub fn free_port() -> u16 {
        let mut ports = std::iter::repeat_with(|| rand::random_range(10_000..30_000));
        ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
    }

    /// The folder that holds the data folder and the Unix socket.
    pub fn folder(&self) -> &Path {
        self.folder.path()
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
        command.args(["-D", "data", "-h", "127.0.0.1", "-p", &self.port.to_string()]);
        command.arg("-k").arg(self.folder.path()).stdout(Stdio::null());
        let mut server = command.args(&self.settings).stderr(Stdio::piped()).spawn().unwrap();
        let log = Log::follow(server.stderr.take().unwrap());
        self.server = Some(server);
        log.wait_for("database system is ready to accept");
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

    fn without_data(settings: Vec<String>) -> Self {
        let folder = TempDir::new().unwrap();
        chown(folder.path(), owner(), owner()).unwrap();
        Self { port: Self::free_port(), settings, server: None, frozen: Vec::new(), folder }
    }

    fn copy(&self, options: &[&str]) -> Self {
        let (mut copy, url) = (Self::without_data(self.settings.clone()), self.url());
        let usual = ["-D", "data", "--checkpoint=fast", "--no-sync", "-d", &url];
        copy.run("pg_basebackup", usual.iter().chain(options).copied());
        copy.restart();
        copy
    }

    fn end(&mut self, signal: Signal) {
        self.thaw();
        if let Some(mut server) = self.server.take() {
            _ = kill_process(Pid::from_child(&server), signal);
            _ = server.wait();
        }
    }

    /// A command that runs in the server's folder, as its user.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder()).env("HOME", self.folder()).stdin(Stdio::null());
        if let Some(owner) = owner() {
            command.uid(owner).gid(owner);
        }
        command
    }

    /// Writes a private file in the server's folder.
    pub fn write(&self, name: &str, text: &str) {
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
