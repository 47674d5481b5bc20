//! Combines concurrent reads or writes into batches, each of which is one statement.
//!
//! Whatever arrives while all the workers are busy goes into the next batch, so a slower database
//! leads to larger batches instead of a longer queue.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::task::JoinSet;

use crate::{Result, StoreError};

/// How many batches of one kind are in flight at once.
pub(crate) const CONCURRENT_BATCHES: usize = 2;
const MAX_BATCH: usize = 512;

/// A statement that handles many inputs at once.
pub(crate) trait BatchStatement: Clone + Send + Sync + 'static {
    /// Whether the statement writes, and so counts in the commit metrics.
    const IS_COMMIT: bool = true;

    type Input: Send + Sync;
    type Output: Send;

    /// The order to sort a batch in. All batches take their locks in this order, to avoid
    /// deadlocks.
    fn order(first: &Self::Input, second: &Self::Input) -> std::cmp::Ordering;

    /// Whether two inputs that are adjacent in that order must go into separate batches.
    fn conflicts(first: &Self::Input, second: &Self::Input) -> bool;

    /// Returns one output for each input.
    fn run(&self, batch: &[Self::Input]) -> impl Future<Output = Result<Vec<Self::Output>>> + Send;
}

type Job<B> =
    (<B as BatchStatement>::Input, oneshot::Sender<Result<<B as BatchStatement>::Output>>);

pub(crate) struct Batcher<B: BatchStatement> {
    queue: parking_lot::RwLock<Option<mpsc::UnboundedSender<Job<B>>>>,
    workers: Mutex<JoinSet<()>>,
}

impl<B: BatchStatement> Batcher<B> {
    pub(crate) fn start(statement: B) -> Self {
        let (queue, jobs) = mpsc::unbounded_channel();
        let jobs = Arc::new(Mutex::new(jobs));
        let workers =
            (0..CONCURRENT_BATCHES).map(|_| run_worker(statement.clone(), jobs.clone())).collect();
        Self { queue: Some(queue).into(), workers: Mutex::new(workers) }
    }

    /// Adds an input to the next batch, and waits for its output.
    pub(crate) async fn submit(&self, input: B::Input) -> Result<B::Output> {
        let (caller, answer) = oneshot::channel();
        if let Some(queue) = &*self.queue.read() {
            _ = queue.send((input, caller));
        } else {
            return Err(StoreError::closed());
        }
        answer.await.map_err(|_| StoreError::closed())?
    }

    pub(crate) async fn close(&self) {
        self.queue.write().take();
        let mut workers = self.workers.lock().await;
        while workers.join_next().await.is_some() {}
    }
}

async fn run_worker<B: BatchStatement>(
    statement: B,
    queue: Arc<Mutex<mpsc::UnboundedReceiver<Job<B>>>>,
) {
    let mut jobs: Vec<Job<B>> = Vec::new();
    while !jobs.is_empty() || queue.lock().await.recv_many(&mut jobs, MAX_BATCH).await > 0 {
        jobs.sort_by(|first, second| B::order(&first.0, &second.0));
        let (mut batch, mut callers) = (Vec::with_capacity(jobs.len()), Vec::new());
        for (input, caller) in std::mem::take(&mut jobs) {
            if batch.last().is_some_and(|last| B::conflicts(last, &input)) {
                jobs.push((input, caller));
            } else {
                batch.push(input);
                callers.push(caller);
            }
        }
        let began = Instant::now();
        match statement.run(&batch).await {
            Ok(outputs) => {
                if B::IS_COMMIT {
                    crate::metrics::commit(began.elapsed(), batch.len());
                }
                callers.into_iter().zip(outputs).for_each(|(to, output)| _ = to.send(Ok(output)));
            }
            Err(error) => callers.into_iter().for_each(|to| _ = to.send(Err(error.clone()))),
        }
    }
}
