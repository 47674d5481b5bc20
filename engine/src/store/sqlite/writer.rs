//! The one thread that writes. Whatever arrives during a sync shares the next transaction,
//! so a slower disk makes larger batches instead of a longer queue.

use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::{mpsc, oneshot};

use super::file::StoreFile;
use crate::store::{Result, StoreError};

const MAX_BATCH: usize = 1024;

/// A sync costs as much as a dozen writes, so under load a smaller batch waits for company.
const WORTHWHILE_BATCH: usize = 24;
const LINGER_STEP: Duration = Duration::from_micros(400);
const MAX_LINGER_STEPS: usize = 3;

pub struct Writer {
    queue: mpsc::UnboundedSender<Order>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

enum Order {
    Write(Box<dyn Job>),
    Close,
}

trait Job: Send {
    fn run(&mut self, db: &Connection) -> rusqlite::Result<()>;
    fn answer(self: Box<Self>, commit: Result<()>);
}

struct Write<F, T> {
    write: F,
    output: Option<T>,
    caller: oneshot::Sender<Result<T>>,
}

impl<F: Fn(&Connection) -> rusqlite::Result<T> + Send, T: Send> Job for Write<F, T> {
    fn run(&mut self, db: &Connection) -> rusqlite::Result<()> {
        self.output = Some((self.write)(db)?);
        Ok(())
    }

    fn answer(self: Box<Self>, commit: Result<()>) {
        _ = self.caller.send(commit.and(self.output.ok_or_else(StoreError::closed)));
    }
}

impl Writer {
    pub fn start(file: StoreFile) -> std::io::Result<Self> {
        let (queue, orders) = mpsc::unbounded_channel();
        let thread = thread::Builder::new().name("store".into()).spawn(|| serve(file, orders))?;
        Ok(Self { queue, thread: Mutex::new(Some(thread)) })
    }

    /// Returns once the transaction that holds the write is synced. An error from `write` fails
    /// the whole batch, so it must report a conflict as a value.
    pub async fn write<T: Send + 'static>(
        &self,
        write: impl Fn(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (caller, answer) = oneshot::channel();
        _ = self.queue.send(Order::Write(Box::new(Write { write, output: None, caller })));
        answer.await.map_err(|_| StoreError::closed())?
    }

    pub async fn close(&self) {
        _ = self.queue.send(Order::Close);
        let thread = self.thread.lock().take();
        _ = tokio::task::spawn_blocking(|| thread.map(JoinHandle::join)).await;
    }
}

fn serve(mut file: StoreFile, mut queue: mpsc::UnboundedReceiver<Order>) {
    let mut orders = Vec::new();
    let mut is_busy = false;
    while queue.blocking_recv_many(&mut orders, MAX_BATCH) > 0 {
        if is_busy {
            linger(&mut queue, &mut orders);
        }
        let mut batch = Vec::with_capacity(orders.len());
        for order in orders.drain(..) {
            match order {
                Order::Write(job) => batch.push(job),
                Order::Close => queue.close(),
            }
        }
        let began = Instant::now();
        let outcome = commit(&mut file.connection, &mut batch).map_err(StoreError::from);
        crate::metrics::commit(began.elapsed(), batch.len());
        // A lone client sends nothing more until it is answered, and so is never kept waiting.
        is_busy = batch.len() + queue.len() > 1;
        batch.into_iter().for_each(|job| job.answer(outcome.clone()));
    }
}

/// Gathers more orders for as long as they keep coming.
fn linger(queue: &mut mpsc::UnboundedReceiver<Order>, orders: &mut Vec<Order>) {
    for _ in 0..MAX_LINGER_STEPS {
        if orders.len() >= WORTHWHILE_BATCH {
            return;
        }
        thread::sleep(LINGER_STEP);
        if queue.is_empty() {
            return;
        }
        queue.blocking_recv_many(orders, MAX_BATCH);
    }
}

fn commit(connection: &mut Connection, batch: &mut [Box<dyn Job>]) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    batch.iter_mut().try_for_each(|job| job.run(&transaction))?;
    transaction.commit()
}
