//! A queue of calls, and the workers that it starts for them and ends when idle.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::time::timeout;

use super::Limits;
use super::process::{Failure, Job, Start, Worker};
use super::wire::Reply;
use crate::shelf::Shelved;

/// So that a tiny idle timeout does not start a process for each call.
const MIN_IDLE: Duration = Duration::from_secs(1);

/// Dropping it ends its workers.
pub struct Crew(mpsc::UnboundedSender<Job>);

#[derive(Clone, Copy)]
pub struct Size {
    pub workers: usize,
    /// How many calls a worker is sent at once.
    pub batch: usize,
    /// Whether its workers give way to other processes.
    pub is_background: bool,
}

struct Bench {
    library: Shelved,
    limits: Limits,
    is_background: bool,
    resting: Mutex<Vec<Worker>>,
}

impl Crew {
    pub fn new(library: Shelved, limits: Limits, size: Size, first: Option<Worker>) -> Self {
        let resting = Mutex::new(Vec::from_iter(first));
        let bench = Bench { library, limits, is_background: size.is_background, resting };
        let (sender, queue) = mpsc::unbounded_channel();
        tokio::spawn(Arc::new(bench).dispatch(queue, size));
        Self(sender)
    }

    /// The allowance runs from when a worker reaches the call.
    pub async fn run(
        &self,
        request: Bytes,
        allowance: Duration,
        start: Start,
    ) -> Result<Reply, Failure> {
        let (outcome, awaited) = oneshot::channel();
        _ = self.0.send(Job { request, allowance, start, outcome });
        awaited.await.unwrap_or_else(|_| Err(Failure::NoProcess("the engine is stopping".into())))
    }
}

impl Bench {
    /// Calls gather while every worker is busy, so batches grow with the load.
    async fn dispatch(self: Arc<Self>, mut queue: mpsc::UnboundedReceiver<Job>, size: Size) {
        let places = Arc::new(Semaphore::new(size.workers));
        let idle = self.limits.idle.max(MIN_IDLE);
        while let Ok(place) = places.clone().acquire_owned().await {
            let mut jobs = Vec::new();
            match timeout(idle, queue.recv_many(&mut jobs, size.batch)).await {
                Err(_) => self.resting.lock().clear(),
                Ok(0) => return,
                Ok(_) => {
                    let bench = self.clone();
                    tokio::spawn(async move {
                        bench.carry_out(jobs.into()).await;
                        drop(place);
                    });
                }
            }
        }
    }

    async fn carry_out(&self, mut jobs: VecDeque<Job>) {
        jobs.retain(|job| !job.outcome.is_closed());
        let Some(start) = jobs.front().map(|job| job.start) else { return };
        match async { self.worker(start).await?.work(&mut jobs).await }.await {
            Ok(worker) => self.resting.lock().push(worker),
            Err(failure) => {
                tracing::debug!(build = self.library.digest, "lost a worker: {failure}");
                jobs.into_iter().for_each(|job| _ = job.outcome.send(Err(failure.clone())));
            }
        }
    }

    async fn worker(&self, start: Start) -> Result<Worker, Failure> {
        let resting = self.resting.lock().pop();
        match resting.filter(|_| start == Start::Anywhere) {
            Some(worker) => Ok(worker),
            None => {
                let worker = Worker::start(&self.library, self.limits).await?.worker;
                if self.is_background {
                    worker.lower_priority();
                }
                Ok(worker)
            }
        }
    }
}
