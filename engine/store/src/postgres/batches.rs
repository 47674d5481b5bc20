//! Gathers writes, or reads, into batches. Whatever arrives while every lane is busy shares the next
//! statement, so a slower database makes larger batches instead of a longer queue.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::task::JoinSet;

use crate::{Result, StoreError};

/// How many batches of one kind are in flight at once.
pub const LANES: usize = 2;
const MAX_BATCH: usize = 512;

/// A kind of statement.
pub trait Batched: Clone + Send + Sync + 'static {
    const IS_COMMIT: bool = true;

    type Input: Send + Sync;
    type Output: Send;

    /// The order in which the statement takes locks.
    fn order(first: &Self::Input, second: &Self::Input) -> std::cmp::Ordering;

    /// Whether two neighbours in that order cannot share a statement.
    fn clash(first: &Self::Input, second: &Self::Input) -> bool;

    /// Returns one output for each input.
    fn run(&self, batch: &[Self::Input]) -> impl Future<Output = Result<Vec<Self::Output>>> + Send;
}

type Job<B> = (<B as Batched>::Input, oneshot::Sender<Result<<B as Batched>::Output>>);

pub struct Batches<B: Batched> {
    queue: parking_lot::RwLock<Option<mpsc::UnboundedSender<Job<B>>>>,
    lanes: Mutex<JoinSet<()>>,
}

impl<B: Batched> Batches<B> {
    pub fn start(kind: B) -> Self {
        let (queue, jobs) = mpsc::unbounded_channel();
        let jobs = Arc::new(Mutex::new(jobs));
        let lanes = (0..LANES).map(|_| serve(kind.clone(), jobs.clone())).collect();
        Self { queue: Some(queue).into(), lanes: Mutex::new(lanes) }
    }

    pub async fn ask(&self, input: B::Input) -> Result<B::Output> {
        let (caller, answer) = oneshot::channel();
        if let Some(queue) = &*self.queue.read() {
            _ = queue.send((input, caller));
        } else {
            return Err(StoreError::closed());
        }
        answer.await.map_err(|_| StoreError::closed())?
    }

    pub async fn close(&self) {
        self.queue.write().take();
        let mut lanes = self.lanes.lock().await;
        while lanes.join_next().await.is_some() {}
    }
}

async fn serve<B: Batched>(kind: B, queue: Arc<Mutex<mpsc::UnboundedReceiver<Job<B>>>>) {
    let mut jobs: Vec<Job<B>> = Vec::new();
    while !jobs.is_empty() || queue.lock().await.recv_many(&mut jobs, MAX_BATCH).await > 0 {
        jobs.sort_by(|first, second| B::order(&first.0, &second.0));
        let (mut batch, mut callers) = (Vec::with_capacity(jobs.len()), Vec::new());
        for (input, caller) in std::mem::take(&mut jobs) {
            if batch.last().is_some_and(|last| B::clash(last, &input)) {
                jobs.push((input, caller));
            } else {
                batch.push(input);
                callers.push(caller);
            }
        }
        let began = Instant::now();
        match kind.run(&batch).await {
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
