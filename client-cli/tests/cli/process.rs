//! Child processes whose output can be waited for.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::Value;

/// Only turns a hang into a failure that shows the output.
const HANG: Duration = Duration::from_secs(60);

pub struct Stream {
    chunks: Receiver<Vec<u8>>,
    bytes: Vec<u8>,
    read_to: usize,
}

impl Stream {
    fn new(mut source: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = mpsc::channel();
        thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = source.read(&mut buffer) {
                sender.send(buffer[..length].to_vec()).ok();
            }
        });
        Self { chunks, bytes: Vec::new(), read_to: 0 }
    }

    /// Reads on to the next `mark`, and gives what came before it.
    pub fn until(&mut self, mark: &str) -> String {
        loop {
            let unread = &self.bytes[self.read_to..];
            if let Some(at) = unread.windows(mark.len()).position(|it| it == mark.as_bytes()) {
                self.read_to += at + mark.len();
                return String::from_utf8(unread[..at].to_vec()).unwrap();
            }
            assert!(self.receive(), "the output ended without {mark:?}:\n{}", self.text());
        }
    }

    pub fn json(&mut self) -> Value {
        serde_json::from_str(&self.until("\n")).unwrap()
    }

    fn all(&mut self) -> String {
        while self.receive() {}
        self.text()
    }

    fn receive(&mut self) -> bool {
        match self.chunks.recv_timeout(HANG) {
            Ok(chunk) => self.bytes.extend(chunk),
            Err(RecvTimeoutError::Disconnected) => return false,
            Err(RecvTimeoutError::Timeout) => panic!("the output stopped at:\n{}", self.text()),
        }
        true
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

/// Killed when dropped.
pub struct Process {
    child: Child,
    input: Option<File>,
    pub out: Stream,
    pub err: Stream,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::with_input(command, Stdio::piped(), None)
    }

    /// Its input is a terminal.
    pub fn at_terminal(command: &mut Command) -> Self {
        let (keyboard, terminal) = open_terminal();
        Self::with_input(command, terminal.into(), Some(keyboard))
    }

    /// Its input and its output are a terminal.
    pub fn on_screen(mut command: Command) -> Self {
        let (keyboard, terminal) = open_terminal();
        command.stdin(terminal.try_clone().unwrap()).stdout(terminal).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self {
            out: Stream::new(File::from(keyboard.try_clone().unwrap())),
            err: Stream::new(child.stderr.take().unwrap()),
            input: Some(keyboard.into()),
            child,
        }
    }

    fn with_input(command: &mut Command, stdin: Stdio, keyboard: Option<OwnedFd>) -> Self {
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self {
            input: keyboard.or(child.stdin.take().map(OwnedFd::from)).map(File::from),
            out: Stream::new(child.stdout.take().unwrap()),
            err: Stream::new(child.stderr.take().unwrap()),
            child,
        }
    }

    pub fn enter(&mut self, line: &str) {
        self.input.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Gives it this input and no more.
    pub fn feed(mut self, bytes: &[u8]) -> Ended {
        // It may end without reading.
        self.input.take().unwrap().write_all(bytes).ok();
        self.end()
    }

    /// Waits for it to end by itself, with its input still open.
    pub fn end(mut self) -> Ended {
        let (out, err) = (self.out.all(), self.err.all());
        Ended { code: self.child.wait().unwrap().code().unwrap(), out, err }
    }

    /// Sends what Ctrl-C does.
    pub fn interrupt(&self) {
        kill_process(Pid::from_child(&self.child), Signal::INT).unwrap();
    }

    /// Sends SIGKILL.
    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn open_terminal() -> (OwnedFd, File) {
    let keyboard = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
    let name = ptsname(&keyboard, Vec::new()).unwrap();
    let terminal = File::options().read(true).write(true).open(name.to_str().unwrap());
    (keyboard, terminal.unwrap())
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ended {
    /// The output of a success.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:#?}");
        self.out
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    #[track_caller]
    pub fn failed(&self, code: i32, words: &str) {
        assert!(self.code == code && self.err.contains(words), "{self:#?}");
    }
}
