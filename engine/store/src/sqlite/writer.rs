//! The one thread that writes to SQLite, with group commit.
//!
//! Whatever arrives during a sync goes into the next transaction, so a slower disk leads to larger
//! batches instead of a longer queue.

use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use super::checkpoints::Checkpoints;
use super::file::StoreFile;
use super::intake::Intake;
use super::warn_once;
use crate::{Result, StoreError};

const MAX_BATCH: usize = 1024;

/// A sync costs as much CPU as dozens of writes, so a smaller batch may wait for more.
const WORTHWHILE_BATCH: usize = 24;
const LINGER_STEP: Duration = Duration::from_micros(400);

/// How much latency the writer accepts in order to save CPU. It depends on the load.
#[derive(Clone, Copy)]
struct BatchPolicy {
    /// How many times to wait `LINGER_STEP` for more writes before committing.
    linger_steps: usize,
    /// How many commits the intake may hold before it is filed. Filing more at once is cheaper, but
    /// moves wait meanwhile.
    filed_at_once: usize,
}

impl BatchPolicy {
    /// `writes` counts the writes of the last batch, and those that arrived while it was stored.
    fn for_load(writes: usize) -> Self {
        match writes {
            // A single client sends nothing more until it is answered, so waiting would gain
            // nothing.
            0..=1 => Self { linger_steps: 0, filed_at_once: 40 },
            2..8 => Self { linger_steps: 1, filed_at_once: 40 },
            8.. => Self { linger_steps: 3, filed_at_once: 256 },
        }
    }
}

pub(crate) struct Writer {
    queue: mpsc::UnboundedSender<Request>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

enum Request {
    Write(Box<dyn Job>, Handle),
    FileIntake(oneshot::Sender<bool>),
    RunAndRollBack(Box<dyn Job>),
    Close,
}

/// A closure for the writer to run. An error fails its whole batch, so a conflict must be returned
/// as an ordinary value.
pub(crate) trait Work<T>:
    FnOnce(&Connection, &mut Intake) -> rusqlite::Result<T> + Send + 'static
{
}
impl<T, F> Work<T> for F where
    F: FnOnce(&Connection, &mut Intake) -> rusqlite::Result<T> + Send + 'static
{
}

/// A `PendingJob` with its types erased, so that different ones can share a batch.
trait Job: Send {
    fn run(&mut self, db: &Connection, intake: &mut Intake) -> rusqlite::Result<()>;
    fn answer(self: Box<Self>, commit: Result<()>);
}

struct PendingJob<F, T> {
    work: Option<F>,
    output: Option<T>,
    caller: oneshot::Sender<Result<T>>,
}

impl<F: Work<T>, T: Send> Job for PendingJob<F, T> {
    fn run(&mut self, db: &Connection, intake: &mut Intake) -> rusqlite::Result<()> {
        self.output = self.work.take().map(|work| work(db, intake)).transpose()?;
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

    /// Returns once the transaction that holds the work is synced.
    pub(crate) fn write<T: Send + 'static>(
        &self,
        work: impl Work<T>,
    ) -> impl Future<Output = Result<T>> {
        self.enqueue(work, |job| Request::Write(job, Handle::current()))
    }

    /// Files the intake in a transaction of its own, so that a failure affects no write. Returns
    /// whether it succeeded.
    pub(crate) async fn file_intake(&self) -> bool {
        let (reader, answer) = oneshot::channel();
        _ = self.queue.send(Request::FileIntake(reader));
        answer.await.unwrap_or(false)
    }

    /// Runs the work in a transaction of its own, and rolls it back. This needs no free disk space.
    pub(crate) async fn run_and_roll_back<T: Send + 'static>(
        &self,
        work: impl Work<T>,
    ) -> Result<T> {
        self.enqueue(work, Request::RunAndRollBack).await
    }

    fn enqueue<T: Send + 'static, W: Work<T>, O: FnOnce(Box<dyn Job>) -> Request>(
        &self,
        work: W,
        request: O,
    ) -> impl Future<Output = Result<T>> + use<T, W, O> {
        let (caller, answer) = oneshot::channel();
        _ = self.queue.send(request(Box::new(PendingJob {
            work: Some(work),
            output: None,
            caller,
        })));
        answer.map(|answer| answer.map_err(|_| StoreError::closed())?)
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
    let (mut requests, mut intake) = (Vec::new(), None);
    let (mut policy, mut is_failing) = (BatchPolicy::for_load(0), false);
    while queue.blocking_recv_many(&mut requests, MAX_BATCH) > 0 {
        linger(&mut queue, &mut requests, policy);
        let (mut batch, mut runtime) = (Vec::with_capacity(requests.len()), None);
        let mut readers = Vec::new();
        for request in requests.drain(..) {
            match request {
                Request::Write(job, handle) => {
                    batch.push(job);
                    runtime = Some(handle);
                }
                Request::FileIntake(reader) => readers.push(reader),
                Request::RunAndRollBack(mut job) => {
                    let outcome = run_and_roll_back(&mut file.connection, &mut *job);
                    job.answer(outcome.map_err(StoreError::from));
                }
                Request::Close => queue.close(),
            }
        }
        let writes = batch.len();
        if let Some(runtime) = runtime {
            write_batch(&mut file.connection, &mut intake, batch, &runtime);
        }
        policy = BatchPolicy::for_load(writes + queue.len());

        // Filing comes after the replies, so that callers do not wait for it. If it fails, it is
        // tried again next time.
        if !readers.is_empty() || intake.as_ref().is_some_and(|it| it.is_full(policy.filed_at_once))
        {
            let filed = commit(&mut file.connection, &mut intake, |db, intake| intake.file(db));
            warn_once("file the intake", &filed, &mut is_failing);
            readers.into_iter().for_each(|reader| _ = reader.send(filed.is_ok()));
        }
        checkpoints.after_batch(&file.connection);
    }
    checkpoints.stop();
    // What cannot be filed now stays in the intake for the next engine.
    warn_once("file the intake", &file.file_intake(), &mut is_failing);
}

fn write_batch(
    connection: &mut Connection,
    intake: &mut Option<Intake>,
    mut batch: Vec<Box<dyn Job>>,
    runtime: &Handle,
) {
    let began = Instant::now();
    let outcome = commit(connection, intake, |db, intake| {
        batch.iter_mut().try_for_each(|job| job.run(db, intake))
    });
    crate::metrics::commit(began.elapsed(), batch.len());
    let outcome = outcome.map_err(StoreError::from);
    // The replies are sent from a task. From this thread, each would need a system call to wake the
    // runtime.
    runtime.spawn(async move { batch.into_iter().for_each(|job| job.answer(outcome.clone())) });
}

/// Waits briefly for more requests while they keep arriving, to make the batch larger.
fn linger(
    queue: &mut mpsc::UnboundedReceiver<Request>,
    requests: &mut Vec<Request>,
    policy: BatchPolicy,
) {
    for _ in 0..policy.linger_steps {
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

/// Runs `work` in a transaction. If that fails, `cached_intake` is cleared, so that the intake is
/// read from the file next time.
fn commit(
    connection: &mut Connection,
    cached_intake: &mut Option<Intake>,
    work: impl FnOnce(&Connection, &mut Intake) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    let db = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut intake = cached_intake.take().map_or_else(|| Intake::read(&db), Ok)?;
    work(&db, &mut intake)?;
    intake.write_batch_row(&db)?;
    db.commit()?;
    *cached_intake = Some(intake);
    Ok(())
}

fn run_and_roll_back(connection: &mut Connection, job: &mut dyn Job) -> rusqlite::Result<()> {
    let db = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    job.run(&db, &mut Intake::read(&db)?)
}
