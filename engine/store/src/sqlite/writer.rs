//! The one thread that writes to SQLite, with group commit.
//!
//! Whatever arrives during a sync goes into the next transaction, so a slower disk leads to larger
//! batches instead of a longer queue.

use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use super::Statements;
use super::batch::{self, Job, PendingJob};
use super::checkpoints::Checkpoints;
use super::disk::Disk;
use super::file::StoreFile;
use crate::{Result, StoreError};

const MAX_BATCH: usize = 1024;

/// A sync costs as much CPU as dozens of writes, so a smaller batch may wait for more.
const WORTHWHILE_BATCH: usize = 24;
const LINGER_STEP: Duration = Duration::from_micros(400);

pub(crate) struct Writer {
    queue: mpsc::UnboundedSender<Request>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

enum Request {
    Write(Box<dyn Job>, Handle),
    Close,
}

impl Writer {
    pub(crate) fn start(file: StoreFile) -> anyhow::Result<Self> {
        let (queue, requests) = mpsc::unbounded_channel();
        let checkpoints = Checkpoints::start(&file.path)?;
        let serve = || serve(file, checkpoints, requests);
        let thread = thread::Builder::new().name("store".into()).spawn(serve)?;
        Ok(Self { queue, thread: Mutex::new(Some(thread)) })
    }

    /// Returns once the transaction that holds the work is synced. Any error but damage fails the
    /// whole batch, so the work must return a conflict as an ordinary value.
    pub(super) async fn write<T: Send + 'static>(&self, work: impl Statements<T>) -> Result<T> {
        self.submit(work, false).await
    }

    /// Like `write`, for work that erases a session's rows. It may use the disk's reserve, and the
    /// write-ahead log is emptied soon after it.
    pub(super) async fn erase<T: Send + 'static>(&self, work: impl Statements<T>) -> Result<T> {
        self.submit(work, true).await
    }

    async fn submit<T: Send + 'static>(
        &self,
        work: impl Statements<T>,
        is_erasure: bool,
    ) -> Result<T> {
        let (caller, answer) = oneshot::channel();
        let job = Box::new(PendingJob { work, is_erasure, outcome: None, caller });
        _ = self.queue.send(Request::Write(job, Handle::current()));
        answer.await.map_err(|_| StoreError::closed())?
    }

    pub(crate) async fn close(&self) {
        _ = self.queue.send(Request::Close);
        let thread = self.thread.lock().take();
        _ = tokio::task::spawn_blocking(|| thread.map(JoinHandle::join)).await;
    }
}

fn serve(
    mut file: StoreFile,
    mut checkpoints: Checkpoints,
    mut queue: mpsc::UnboundedReceiver<Request>,
) {
    let (mut requests, mut load, disk) = (Vec::new(), 0, Disk::of(&file.path));
    while queue.blocking_recv_many(&mut requests, MAX_BATCH) > 0 {
        linger(&mut queue, &mut requests, load);
        let (mut batch, mut runtimes) = (Vec::with_capacity(requests.len()), Vec::new());
        for request in requests.drain(..) {
            match request {
                Request::Write(job, runtime) => {
                    batch.push(job);
                    runtimes.push(runtime);
                }
                Request::Close => queue.close(),
            }
        }
        let (writes, has_erased) = (batch.len(), batch.iter().any(|job| job.is_erasure()));
        if writes > 0 {
            let began = Instant::now();
            batch::write(&mut file.connection, &disk, &mut batch);
            crate::metrics::commit(began.elapsed(), writes);
            answer(batch, runtimes);
        }
        load = writes + queue.len();
        checkpoints.after_batch(&file.connection, has_erased);
    }
    checkpoints.stop(&file.connection);
}

/// Answers the callers of each runtime from one task there. From this thread, each answer would need a
/// system call to wake its runtime.
fn answer(batch: Vec<Box<dyn Job>>, runtimes: Vec<Handle>) {
    let mut left = Vec::from_iter(batch.into_iter().zip(runtimes));
    while let Some(runtime) = left.first().map(|(_, runtime)| runtime.clone()) {
        let jobs = left.extract_if(.., |(_, other)| other.id() == runtime.id());
        let jobs = Vec::from_iter(jobs.map(|(job, _)| job));
        runtime.spawn(async move { jobs.into_iter().for_each(|job| job.answer()) });
    }
}

/// Waits briefly for more requests while they keep arriving, to make the batch larger. `load` counts
/// the writes of the last batch, and those that arrived while it was stored.
fn linger(queue: &mut mpsc::UnboundedReceiver<Request>, requests: &mut Vec<Request>, load: usize) {
    let steps = match load {
        // A single client sends nothing more until it is answered, so waiting would gain nothing.
        0..=1 => 0,
        2..8 => 1,
        8.. => 3,
    };
    for _ in 0..steps {
        if requests.len() + queue.len() >= WORTHWHILE_BATCH {
            break;
        }
        let before = queue.len();
        thread::sleep(LINGER_STEP);
        if queue.len() == before {
            break;
        }
    }
    if !queue.is_empty() {
        queue.blocking_recv_many(requests, MAX_BATCH);
    }
}
