//! One worker process, as the engine sees it.

use std::collections::VecDeque;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream as BlockingStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use bytes::Bytes;
use parlor_core::rules::Description;
use rustix::process::{Pid, Signal};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::process::{Child, Command};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::memory::Registration;
use super::wire::{self, BUFFER_BYTES, FrameCounter, HEADER_BYTES, Handshake, Reply};
use super::{Limits, Protections, SUBCOMMAND, validate};
use crate::game_files::GameFiles;
use crate::priority;

/// How long the worker's binary may take to start. It is generous, for busy machines.
const START_TIMEOUT: Duration = Duration::from_secs(20);
/// Loading a library may take this long even if the deadline for calls is shorter.
const MIN_LOAD_TIMEOUT: Duration = Duration::from_secs(2);

/// Without this, the worker's allocator would reserve a gigabyte that its memory limit does not count.
const ENVIRONMENT: [(&str, &str); 1] = [("MIMALLOC_ARENA_RESERVE", "32MiB")];

/// Why a worker gave no reply.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Failure {
    /// The process could not be started, which is not the library's fault.
    #[error("no worker can be started: {0}")]
    NoProcess(String),
    #[error("{0}")]
    Unloadable(String),
    #[error("it took longer than {}", humantime::format_duration(*.0))]
    TimedOut(Duration),
    /// The engine killed it, though its call may have done nothing wrong.
    #[error("the workers need more memory than plugin_total_memory allows")]
    Evicted,
    /// `fresh` is true if the worker had answered no earlier call, which might have corrupted it.
    #[error("{how}")]
    Died { how: String, fresh: bool },
}

/// A call on its way to a worker.
pub(crate) struct Job {
    pub request: Bytes,
    pub time_limit: Duration,
    pub choice: WorkerChoice,
    pub outcome: oneshot::Sender<Result<Reply, Failure>>,
}

/// Which worker a call needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WorkerChoice {
    Any,
    /// A new worker, which no earlier call can have corrupted.
    Fresh,
}

/// Dropping it kills the process.
pub(crate) struct Worker {
    // This field is first, so that it is dropped before the process is reaped.
    memory: Registration,
    child: Child,
    input: Input,
    output: OwnedWriteHalf,
    sent: FrameCounter,
    fresh: bool,
}

pub(crate) struct Started {
    pub worker: Worker,
    pub game: Description,
    pub protections: Protections,
}

impl Worker {
    pub(crate) async fn start(files: &GameFiles, limits: &Limits) -> Result<Started, Failure> {
        let no_process = |why: &dyn ToString| Failure::NoProcess(why.to_string());
        files.ensure_present().await.map_err(|error| no_process(&error))?;
        let mut worker = Self::spawn(files, limits).map_err(|error| no_process(&error))?;
        let protections = match worker.input.receive(START_TIMEOUT).await {
            Ok(protections) => protections,
            Err(error) => return Err(no_process(&worker.kill_after(&error, START_TIMEOUT).await)),
        };
        let time_limit = limits.deadline.max(MIN_LOAD_TIMEOUT);
        let handshake: Handshake = match worker.input.receive(time_limit).await {
            Ok(handshake) => handshake,
            Err(error) => match worker.kill_after(&error, time_limit).await {
                Failure::Evicted => return Err(Failure::Evicted),
                failure => Err(format!("while loading, {failure}")),
            },
        };
        let game =
            validate::handshake(handshake, &files.copy.digest).map_err(Failure::Unloadable)?;
        worker.memory.set_game(&game.id);
        Ok(Started { worker, game, protections })
    }

    pub(crate) fn lower_priority(&self) {
        if let Ok(pid) = pid_of(&self.child) {
            priority::lower(Some(pid));
        }
    }

    pub(crate) fn was_evicted(&self) -> bool {
        self.memory.was_evicted()
    }

    fn spawn(files: &GameFiles, limits: &Limits) -> io::Result<Self> {
        let (ours, theirs) = BlockingStream::pair()?;
        let mut command = files.load_spec(limits.memory).command(&[SUBCOMMAND])?;
        match &limits.output {
            Some(output) => output.capture(&mut command, &files.name)?,
            None => _ = command.stdout(Stdio::null()).stderr(Stdio::null()),
        }
        let child = Command::from(command)
            .envs(ENVIRONMENT)
            .stdin(OwnedFd::from(theirs))
            // Keep Ctrl-C from reaching the workers: the engine needs them while it shuts down.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        let memory = limits.total_memory.register(pid_of(&child)?)?;
        ours.set_nonblocking(true)?;
        let (socket, output) = UnixStream::from_std(ours)?.into_split();
        let socket = BufReader::with_capacity(BUFFER_BYTES, socket);
        let input = Input { socket, frames: FrameCounter::default() };
        Ok(Self { memory, child, input, output, sent: FrameCounter::default(), fresh: true })
    }

    /// Sends all the jobs at once, and removes each as it is answered.
    pub(crate) async fn run_jobs(mut self, jobs: &mut VecDeque<Job>) -> Result<Self, Failure> {
        self.memory.set_idle(false);
        let mut requests = Vec::new();
        jobs.iter().for_each(|job| self.sent.append(&job.request, &mut requests));
        let replies = async {
            while let Some(job) = jobs.front() {
                let reply = self.input.receive(job.time_limit).await?;
                self.fresh = false;
                if let Some(job) = jobs.pop_front() {
                    _ = job.outcome.send(Ok(reply));
                }
            }
            Ok(())
        };
        // Reading goes on during the write, or both sides could wait on a full socket.
        match tokio::try_join!(self.output.write_all(&requests), replies) {
            Ok(_) => {
                self.memory.set_idle(true);
                Ok(self)
            }
            Err(error) => {
                let time_limit = jobs.front().map_or(Duration::ZERO, |job| job.time_limit);
                Err(self.kill_after(&error, time_limit).await)
            }
        }
    }

    /// Kills the process after an I/O error, and works out why it failed.
    async fn kill_after(&mut self, error: &io::Error, time_limit: Duration) -> Failure {
        self.memory.end();
        if self.was_evicted() {
            return Failure::Evicted;
        }
        _ = self.child.start_kill();
        let how = match error.kind() {
            io::ErrorKind::TimedOut => return Failure::TimedOut(time_limit),
            io::ErrorKind::InvalidData => "it garbled its worker's reply".into(),
            _ => self.child.wait().await.map_or_else(|error| error.to_string(), describe_exit),
        };
        Failure::Died { how, fresh: self.fresh }
    }
}

struct Input {
    socket: BufReader<OwnedReadHalf>,
    frames: FrameCounter,
}

impl Input {
    async fn receive<T: DeserializeOwned>(&mut self, time_limit: Duration) -> io::Result<T> {
        let frame = async {
            let mut header = [0; HEADER_BYTES];
            self.socket.read_exact(&mut header).await?;
            let mut body = vec![0; self.frames.accept(header)?];
            self.socket.read_exact(&mut body).await?;
            wire::decode(&body)
        };
        timeout(time_limit, frame).await?
    }
}

fn pid_of(child: &Child) -> io::Result<Pid> {
    let pid = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
    pid.ok_or_else(|| io::Error::other("the worker has ended"))
}

fn describe_exit(status: ExitStatus) -> String {
    let hint = match status.signal().and_then(Signal::from_named_raw) {
        Some(Signal::SEGV) => ", as after a bad pointer or a failed allocation",
        Some(Signal::ABORT) => ", as after an abort, a stack overflow or a failed allocation",
        Some(Signal::BUS) => ", as when the file is cut short",
        _ => "",
    };
    format!("its worker ended with {status}{hint}")
}
