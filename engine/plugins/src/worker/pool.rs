//! A pool of worker processes with a queue of calls. Workers start on demand and stop when idle.

use std::collections::VecDeque;
use std::iter;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::time::timeout;

use super::Limits;
use super::process::{Failure, Job, Worker, WorkerChoice};
use super::wire::Reply;
use crate::game_files::GameFiles;

/// A lower bound on the idle timeout, so that a tiny one does not start a process for each call.
const MIN_IDLE: Duration = Duration::from_secs(1);

/// Dropping the pool stops its workers.
pub(crate) struct WorkerPool {
    queue: mpsc::UnboundedSender<Job>,
    idle_workers: Arc<IdleWorkers>,
}

#[derive(Clone, Copy)]
pub(crate) struct PoolConfig {
    pub workers: usize,
    /// How many calls a worker is sent at once.
    pub batch: usize,
    /// Whether the workers run at a lower priority.
    pub is_background: bool,
}

/// The workers that are waiting for a call, and what is needed to start another.
struct IdleWorkers {
    files: GameFiles,
    limits: Limits,
    is_background: AtomicBool,
    workers: Mutex<Vec<Worker>>,
}

impl WorkerPool {
    pub(crate) fn new(
        files: GameFiles,
        limits: Limits,
        config: PoolConfig,
        first: Option<Worker>,
    ) -> Self {
        let workers = Mutex::new(Vec::from_iter(first));
        let is_background = config.is_background.into();
        let idle_workers = Arc::new(IdleWorkers { files, limits, is_background, workers });
        let (sender, queue) = mpsc::unbounded_channel();
        tokio::spawn(idle_workers.clone().dispatch(queue, config));
        Self { queue: sender, idle_workers }
    }

    /// Applies to the workers that start from now on.
    pub(crate) fn lower_priority(&self) {
        self.idle_workers.is_background.store(true, Ordering::Relaxed);
    }

    /// Queues a call and waits for its reply. The time limit starts when a worker reaches the call.
    pub(crate) async fn run(
        &self,
        request: Bytes,
        time_limit: Duration,
        choice: WorkerChoice,
    ) -> Result<Reply, Failure> {
        let (outcome, receiver) = oneshot::channel();
        _ = self.queue.send(Job { request, time_limit, choice, outcome });
        receiver.await.unwrap_or_else(|_| Err(Failure::NoProcess("the engine is stopping".into())))
    }
}

impl IdleWorkers {
    /// Hands out the queued calls in batches. Calls accumulate while every worker is busy, so
    /// batches grow with the load.
    async fn dispatch(
        self: Arc<Self>,
        mut queue: mpsc::UnboundedReceiver<Job>,
        config: PoolConfig,
    ) {
        let permits = Arc::new(Semaphore::new(config.workers));
        let idle = self.limits.idle.max(MIN_IDLE);
        while let Ok(permit) = permits.clone().acquire_owned().await {
            let mut jobs = Vec::new();
            match timeout(idle, queue.recv_many(&mut jobs, config.batch)).await {
                Err(_) => self.workers.lock().clear(),
                Ok(0) => return,
                Ok(_) => {
                    let idle_workers = self.clone();
                    tokio::spawn(async move {
                        idle_workers.run_batch(jobs.into()).await;
                        drop(permit);
                    });
                }
            }
        }
    }

    async fn run_batch(&self, mut jobs: VecDeque<Job>) {
        jobs.retain(|job| !job.outcome.is_closed());
        let Some(choice) = jobs.front().map(|job| job.choice) else { return };
        match async { self.worker(choice).await?.run_jobs(&mut jobs).await }.await {
            Ok(worker) => self.workers.lock().push(worker),
            Err(failure) => {
                tracing::debug!(build = self.files.copy.digest, "lost a worker: {failure}");
                jobs.into_iter().for_each(|job| _ = job.outcome.send(Err(failure.clone())));
            }
        }
    }

    async fn worker(&self, choice: WorkerChoice) -> Result<Worker, Failure> {
        let idle_worker = iter::from_fn(|| self.workers.lock().pop()).find(|it| !it.was_evicted());
        match idle_worker.filter(|_| choice == WorkerChoice::Any) {
            Some(worker) => Ok(worker),
            None => {
                let worker = Worker::start(&self.files, &self.limits).await?.worker;
                if self.is_background.load(Ordering::Relaxed) {
                    worker.lower_priority();
                }
                Ok(worker)
            }
        }
    }
}
