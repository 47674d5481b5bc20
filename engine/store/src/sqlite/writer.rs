//! The one thread that writes. Whatever arrives during a sync shares the next transaction,
//! so a slower disk makes larger batches instead of a longer queue.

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

/// How much delay is traded for CPU.
#[derive(Clone, Copy)]
struct Pace {
    linger_steps: usize,
    /// Filing more at once is cheaper, but no move is stored meanwhile.
    filed_at_once: usize,
}

impl Pace {
    /// By the writes that were just stored, or came meanwhile.
    fn of(writes: usize) -> Self {
        match writes {
            // A lone client sends nothing more until it is answered, and so is never kept waiting.
            0..=1 => Self { linger_steps: 0, filed_at_once: 40 },
            2..8 => Self { linger_steps: 1, filed_at_once: 40 },
            8.. => Self { linger_steps: 3, filed_at_once: 256 },
        }
    }
}

pub struct Writer {
    queue: mpsc::UnboundedSender<Order>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

enum Order {
    Write(Box<dyn Job>, Handle),
    File(oneshot::Sender<bool>),
    Rehearse(Box<dyn Job>),
    Close,
}

/// An error fails the whole batch, so a conflict must be a value.
pub trait Work<T>:
    FnOnce(&Connection, &mut Intake) -> rusqlite::Result<T> + Send + 'static
{
}
impl<T, F> Work<T> for F where
    F: FnOnce(&Connection, &mut Intake) -> rusqlite::Result<T> + Send + 'static
{
}

trait Job: Send {
    fn run(&mut self, db: &Connection, intake: &mut Intake) -> rusqlite::Result<()>;
    fn answer(self: Box<Self>, commit: Result<()>);
}

struct Task<F, T> {
    work: Option<F>,
    output: Option<T>,
    caller: oneshot::Sender<Result<T>>,
}

impl<F: Work<T>, T: Send> Job for Task<F, T> {
    fn run(&mut self, db: &Connection, intake: &mut Intake) -> rusqlite::Result<()> {
        self.output = self.work.take().map(|work| work(db, intake)).transpose()?;
        Ok(())
    }

    fn answer(self: Box<Self>, commit: Result<()>) {
        _ = self.caller.send(commit.and(self.output.ok_or_else(StoreError::closed)));
    }
}

impl Writer {
    pub fn start(file: StoreFile) -> anyhow::Result<Self> {
        let (queue, orders) = mpsc::unbounded_channel();
        let checkpoints = Checkpoints::start(&file.path)?;
        let serve = || serve(file, checkpoints, orders);
        let thread = thread::Builder::new().name("store".into()).spawn(serve)?;
        Ok(Self { queue, thread: Mutex::new(Some(thread)) })
    }

    /// Returns once the transaction that holds the work is synced.
    pub fn write<T: Send + 'static>(&self, work: impl Work<T>) -> impl Future<Output = Result<T>> {
        self.order(work, |job| Order::Write(job, Handle::current()))
    }

    /// Files the intake apart from any write, which a failure then does not touch. Says if it did.
    pub async fn file(&self) -> bool {
        let (reader, answer) = oneshot::channel();
        _ = self.queue.send(Order::File(reader));
        answer.await.unwrap_or(false)
    }

    /// Does the work in a transaction of its own, which is undone. That needs no room on the disk.
    pub async fn rehearse<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.order(work, Order::Rehearse).await
    }

    fn order<T: Send + 'static, W: Work<T>, O: FnOnce(Box<dyn Job>) -> Order>(
        &self,
        work: W,
        order: O,
    ) -> impl Future<Output = Result<T>> + use<T, W, O> {
        let (caller, answer) = oneshot::channel();
        _ = self.queue.send(order(Box::new(Task { work: Some(work), output: None, caller })));
        answer.map(|answer| answer.map_err(|_| StoreError::closed())?)
    }

    pub async fn close(&self) {
        _ = self.queue.send(Order::Close);
        let thread = self.thread.lock().take();
        _ = tokio::task::spawn_blocking(|| thread.map(JoinHandle::join)).await;
    }
}

fn serve(
    mut file: StoreFile,
    mut checkpoints: Checkpoints,
    mut queue: mpsc::UnboundedReceiver<Order>,
) {
    let (mut orders, mut intake) = (Vec::new(), None);
    let (mut pace, mut is_failing) = (Pace::of(0), false);
    while queue.blocking_recv_many(&mut orders, MAX_BATCH) > 0 {
        linger(&mut queue, &mut orders, pace);
        let (mut batch, mut runtime) = (Vec::with_capacity(orders.len()), None);
        let mut readers = Vec::new();
        for order in orders.drain(..) {
            match order {
                Order::Write(job, handle) => {
                    batch.push(job);
                    runtime = Some(handle);
                }
                Order::File(reader) => readers.push(reader),
                Order::Rehearse(mut job) => {
                    let outcome = rehearse(&mut file.connection, &mut *job);
                    job.answer(outcome.map_err(StoreError::from));
                }
                Order::Close => queue.close(),
            }
        }
        let writes = batch.len();
        if let Some(runtime) = runtime {
            store(&mut file.connection, &mut intake, batch, &runtime);
        }
        pace = Pace::of(writes + queue.len());

        // The callers have their answers to work on meanwhile. What fails is tried again next time.
        if !readers.is_empty() || intake.as_ref().is_some_and(|it| it.is_full(pace.filed_at_once)) {
            let filed = commit(&mut file.connection, &mut intake, |db, intake| intake.file(db));
            warn_once("file the intake", &filed, &mut is_failing);
            readers.into_iter().for_each(|reader| _ = reader.send(filed.is_ok()));
        }
        checkpoints.keep_up(&file.connection);
    }
    checkpoints.stop();
    // What cannot be filed now stays in the intake for the next engine.
    warn_once("file the intake", &file.file_intake(), &mut is_failing);
}

fn store(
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
    // From this thread, each answer would take a system call to wake the runtime.
    runtime.spawn(async move { batch.into_iter().for_each(|job| job.answer(outcome.clone())) });
}

/// Gathers more orders for as long as they keep coming.
fn linger(queue: &mut mpsc::UnboundedReceiver<Order>, orders: &mut Vec<Order>, pace: Pace) {
    for _ in 0..pace.linger_steps {
        if orders.len() + queue.len() >= WORTHWHILE_BATCH {
            break;
        }
        let before = queue.len();
        thread::sleep(LINGER_STEP);
        if queue.len() == before {
            break;
        }
    }
    if !queue.is_empty() {
        queue.blocking_recv_many(orders, MAX_BATCH);
    }
}

/// `known` is lost if this fails, since only the file can then tell what is in the intake.
fn commit(
    connection: &mut Connection,
    known: &mut Option<Intake>,
    work: impl FnOnce(&Connection, &mut Intake) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    let db = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut intake = known.take().map_or_else(|| Intake::read(&db), Ok)?;
    work(&db, &mut intake)?;
    intake.store(&db)?;
    db.commit()?;
    *known = Some(intake);
    Ok(())
}

fn rehearse(connection: &mut Connection, job: &mut dyn Job) -> rusqlite::Result<()> {
    let db = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    job.run(&db, &mut Intake::read(&db)?)
}
