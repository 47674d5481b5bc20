//! The one thread that writes to SQLite, with group commit.
//!
//! Whatever arrives during a sync goes into the next transaction, so a slower disk leads to larger
//! batches instead of a longer queue.

use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use super::Statements;
use super::checkpoints::Checkpoints;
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

/// A `PendingJob` with its types erased, so that different ones can share a batch.
trait Job: Send {
    fn run(&mut self, db: &Connection) -> rusqlite::Result<()>;
    fn answer(self: Box<Self>, commit: Result<()>);
}

struct PendingJob<F, T> {
    work: Option<F>,
    output: Option<T>,
    caller: oneshot::Sender<Result<T>>,
}

impl<F: Statements<T>, T: Send> Job for PendingJob<F, T> {
    fn run(&mut self, db: &Connection) -> rusqlite::Result<()> {
        self.output = self.work.take().map(|work| work(db)).transpose()?;
        Ok(())
    }

    fn answer(self: Box<Self>, commit: Result<()>) {
        _ = self.caller.send(commit.and(self.output.ok_or_else(StoreError::closed)));
    }
}

impl Writer {
    pub(crate) fn start(file: StoreFile) -> anyhow::Result<Self> {
        let (queue, requests) = mpsc::unbounded_channel();
        let checkpoints = Checkpoints::start(&file.path)?;
        let serve = || serve(file, checkpoints, requests);
        let thread = thread::Builder::new().name("store".into()).spawn(serve)?;
        Ok(Self { queue, thread: Mutex::new(Some(thread)) })
    }

    /// Returns once the transaction that holds the work is synced. An error fails the whole batch, so
    /// the work must return a conflict as an ordinary value.
    pub(crate) async fn write<T: Send + 'static>(&self, work: impl Statements<T>) -> Result<T> {
        let (caller, answer) = oneshot::channel();
        let job = Box::new(PendingJob { work: Some(work), output: None, caller });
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
    let (mut requests, mut load) = (Vec::new(), 0);
    while queue.blocking_recv_many(&mut requests, MAX_BATCH) > 0 {
        linger(&mut queue, &mut requests, load);
        let (mut batch, mut runtime) = (Vec::with_capacity(requests.len()), None);
        for request in requests.drain(..) {
            match request {
                Request::Write(job, handle) => {
                    batch.push(job);
                    runtime = Some(handle);
                }
                Request::Close => queue.close(),
            }
        }
        let writes = batch.len();
        if let Some(runtime) = runtime {
            write_batch(&mut file.connection, batch, &runtime);
        }
        load = writes + queue.len();
        checkpoints.after_batch(&file.connection);
    }
    checkpoints.stop();
}

fn write_batch(connection: &mut Connection, mut batch: Vec<Box<dyn Job>>, runtime: &Handle) {
    let began = Instant::now();
    let outcome = commit(connection, &mut batch);
    crate::metrics::commit(began.elapsed(), batch.len());
    let outcome = outcome.map_err(StoreError::from);
    // The replies are sent from a task. From this thread, each would need a system call to wake the
    // runtime.
    runtime.spawn(async move { batch.into_iter().for_each(|job| job.answer(outcome.clone())) });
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

fn commit(connection: &mut Connection, batch: &mut [Box<dyn Job>]) -> rusqlite::Result<()> {
    let db = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    batch.iter_mut().try_for_each(|job| job.run(&db))?;
    db.commit()
}
