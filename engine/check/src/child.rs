//! Runs jobs in an examiner's process, and replaces it when the game takes it down.

use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{self, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use parlor_core::rules::Description;

use super::wire::{self, Job, Note, Passed};
use super::{Failure, checks};

pub struct Examiner<'a> {
    command: &'a dyn Fn() -> Command,
    timeout: Duration,
    child: Option<Child>,
    /// Only the first process is heard, or shrinking would repeat what a game prints.
    muted: bool,
}

pub enum Ending {
    Passed(Passed),
    Refused(String),
    Failed(Failure),
}

impl<'a> Examiner<'a> {
    pub fn new(command: &'a dyn Fn() -> Command, timeout: Duration) -> Self {
        Self { command, timeout, child: None, muted: false }
    }

    /// Loads the game in a new process, or says why that failed.
    pub fn describe(&mut self) -> Result<Result<Description, String>> {
        let muted = std::mem::replace(&mut self.muted, true);
        let mut child = Child::spawn((self.command)(), self.timeout, muted)
            .context("cannot start a process for the game")?;
        Ok(loop {
            match child.hear() {
                Ok(Note::Loaded(game)) => {
                    self.child = Some(child);
                    break Ok(game);
                }
                Ok(Note::Failed(why)) => break Err(why),
                Ok(_) => {}
                Err(death) => break Err(format!("the library {death} as it was loaded")),
            }
        })
    }

    /// The next job gets a new process.
    pub fn start_afresh(&mut self) {
        self.child = None;
    }

    pub fn run(&mut self, job: &Job) -> Result<Ending> {
        let Some(child) = &mut self.child else {
            return match self.describe()? {
                Ok(_) => self.run(job),
                Err(why) => Ok(Ending::Failed(Failure::of_library(checks::ABI, why))),
            };
        };
        // If the process is gone, listening finds out how it went.
        _ = wire::send(child.socket.get_ref(), job);
        let mut failure = Failure::of_library(checks::START, String::new());
        failure.setup = Some(job.setup.clone());
        let mut culprit = String::from("the game");
        loop {
            match child.hear() {
                Ok(Note::At { check, depth, last }) => {
                    failure.check = check;
                    failure.steps.truncate(depth.saturating_sub(1));
                    failure.steps.extend(last);
                }
                Ok(Note::Calling(call)) => culprit = call,
                Ok(Note::Alive | Note::Loaded(_)) => {}
                Ok(Note::Passed(passed)) => return Ok(Ending::Passed(passed)),
                Ok(Note::Refused(why)) => return Ok(Ending::Refused(why)),
                Ok(Note::Failed(why)) => return Ok(Ending::Failed(Failure { why, ..failure })),
                Err(death) => {
                    self.child = None;
                    let why = format!("{culprit} {death}");
                    return Ok(Ending::Failed(Failure { why, fatal: true, ..failure }));
                }
            }
        }
    }
}

struct Child {
    process: process::Child,
    socket: BufReader<UnixStream>,
    timeout: Duration,
}

impl Child {
    /// The socket is the process's standard input, since a game may print.
    fn spawn(mut command: Command, timeout: Duration, muted: bool) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let output = || if muted { Stdio::null() } else { io::stderr().into() };
        command.envs(parlor_plugins::CAPPED_ENVIRONMENT);
        command.stdin(OwnedFd::from(theirs)).stdout(output()).stderr(output());
        // The game's time begins with the first note, once the process is up.
        Ok(Self { process: command.spawn()?, socket: BufReader::new(ours), timeout })
    }

    /// The next note, or what became of the process.
    fn hear(&mut self) -> Result<Note, String> {
        let silent = loop {
            match self.socket.fill_buf().map(drop).map_err(|error| error.kind()) {
                Err(ErrorKind::Interrupted) => {}
                outcome => break outcome == Err(ErrorKind::WouldBlock),
            }
        };
        if silent {
            let timeout = humantime::format_duration(self.timeout);
            return Err(format!("did not return within {timeout}"));
        }
        match rmp_serde::from_read(&mut self.socket) {
            Ok(Note::Alive) => {
                _ = self.socket.get_ref().set_read_timeout(Some(self.timeout));
                Ok(Note::Alive)
            }
            Ok(note) => Ok(note),
            Err(_) => Err(match self.stop() {
                Ok(status) if status.code().is_some() => format!("ended the process ({status})"),
                Ok(status) => format!("crashed with {}", status.to_string().replace(':', "")),
                Err(error) => format!("crashed ({error})"),
            }),
        }
    }

    /// A process that is already dying keeps the status that it has.
    fn stop(&mut self) -> io::Result<process::ExitStatus> {
        _ = self.process.kill();
        self.process.wait()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        _ = self.stop();
    }
}
