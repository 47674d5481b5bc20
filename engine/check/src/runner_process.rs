//! The kit's handle to the runner process, which is restarted if the game crashes or hangs.

use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{self, Command};
use std::time::Duration;

use anyhow::{Context, Result};
use parlor_core::rules::Description;

use super::wire::{self, Job, Passed, Report};
use super::{Failure, checks};

/// The runner has a worker's memory limit, which counts from when it enters the sandbox. These keep
/// its own needs out of the game's share: its allocator reserves room beforehand, and the C
/// library's reserves none for each thread.
const ENVIRONMENT: [(&str, &str); 2] =
    [("MIMALLOC_ARENA_RESERVE", "1GiB"), ("MALLOC_ARENA_MAX", "1")];

pub(crate) struct RunnerProcess<'a> {
    command: &'a dyn Fn() -> io::Result<Command>,
    timeout: Duration,
    child: Option<Child>,
}

pub(crate) enum JobOutcome {
    Passed(Passed),
    Refused(String),
    Failed(Failure),
}

impl<'a> RunnerProcess<'a> {
    pub(crate) fn new(command: &'a dyn Fn() -> io::Result<Command>, timeout: Duration) -> Self {
        Self { command, timeout, child: None }
    }

    /// Loads the game in a new process, or says why that failed.
    pub(crate) fn describe(&mut self) -> Result<Result<Description, String>> {
        let mut child = (self.command)()
            .and_then(|command| Child::spawn(command, self.timeout))
            .context("cannot start a process for the game")?;
        Ok(loop {
            match child.receive() {
                Ok(Report::Loaded(game)) => {
                    self.child = Some(child);
                    break Ok(game);
                }
                Ok(Report::Failed(why)) => break Err(why),
                Ok(_) => {}
                Err(cause) => break Err(format!("the library {cause} as it was loaded")),
            }
        })
    }

    /// Makes the next job run in a new process.
    pub(crate) fn restart(&mut self) {
        self.child = None;
    }

    pub(crate) fn run(&mut self, job: &Job) -> Result<JobOutcome> {
        let Some(child) = &mut self.child else {
            return match self.describe()? {
                Ok(_) => self.run(job),
                Err(why) => Ok(JobOutcome::Failed(Failure::of_library(checks::ABI, why))),
            };
        };
        // If the process has died, the read below reports how.
        _ = wire::send(child.socket.get_ref(), job);
        let mut failure = Failure::of_library(checks::START, String::new());
        failure.setup = Some(job.setup.clone());
        let mut last_call = String::from("the game");
        loop {
            match child.receive() {
                Ok(Report::At { check, depth, last }) => {
                    failure.check = check;
                    failure.steps.truncate(depth.saturating_sub(1));
                    failure.steps.extend(last);
                }
                Ok(Report::Calling(call)) => last_call = call,
                Ok(Report::Alive | Report::Loaded(_)) => {}
                Ok(Report::Passed(passed)) => return Ok(JobOutcome::Passed(passed)),
                Ok(Report::Refused(why)) => return Ok(JobOutcome::Refused(why)),
                Ok(Report::Failed(why)) => {
                    return Ok(JobOutcome::Failed(Failure { why, ..failure }));
                }
                Err(cause) => {
                    self.child = None;
                    let why = format!("{last_call} {cause}");
                    return Ok(JobOutcome::Failed(Failure { why, fatal: true, ..failure }));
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
    /// The socket is passed as standard input, because a game may print to standard output.
    fn spawn(mut command: Command, timeout: Duration) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        command.envs(ENVIRONMENT).stdin(OwnedFd::from(theirs));
        // The timeout applies only after the first report, so start-up does not count against it.
        Ok(Self { process: command.spawn()?, socket: BufReader::new(ours), timeout })
    }

    /// Returns the next report, or a description of how the process hung or died.
    fn receive(&mut self) -> Result<Report, String> {
        let timed_out = loop {
            match self.socket.fill_buf().map(drop).map_err(|error| error.kind()) {
                Err(ErrorKind::Interrupted) => {}
                outcome => break outcome == Err(ErrorKind::WouldBlock),
            }
        };
        if timed_out {
            let timeout = humantime::format_duration(self.timeout);
            return Err(format!("did not return within {timeout}"));
        }
        match rmp_serde::from_read(&mut self.socket) {
            Ok(Report::Alive) => {
                _ = self.socket.get_ref().set_read_timeout(Some(self.timeout));
                Ok(Report::Alive)
            }
            Ok(report) => Ok(report),
            Err(_) => Err(match self.stop() {
                Ok(status) if status.code().is_some() => format!("ended the process ({status})"),
                Ok(status) => format!("crashed with {}", status.to_string().replace(':', "")),
                Err(error) => format!("crashed ({error})"),
            }),
        }
    }

    /// Kills the process. One that has already died keeps its own exit status.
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
