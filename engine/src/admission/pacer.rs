//! Shares the serving threads' time between tenants.
//!
//! Tokio runs tasks in turn, so a tenant with 3,000 busy streams would get 3,000 turns for each
//! turn of another tenant's move. Paced, all of a tenant's streams and reads get one slice of time
//! in each round of the scheduler.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use tokio::sync::Mutex;

const SLICE: Duration = Duration::from_micros(100);
/// Pacing makes batches smaller, so it is on only for this long after callers have taken turns.
const CONTENDED_FOR: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Pacers(Arc<Contention>);

struct Contention {
    began: Instant,
    last_id: AtomicU64,
    last_caller: AtomicU64,
    /// In milliseconds since `began`.
    until: AtomicU64,
}

impl Default for Contention {
    fn default() -> Self {
        let [last_id, last_caller, until] = [0; 3].map(AtomicU64::new);
        Self { began: Instant::now(), last_id, last_caller, until }
    }
}

impl Pacers {
    pub fn add(&self) -> Pacer {
        let id = self.0.last_id.fetch_add(1, Relaxed) + 1;
        Pacer {
            id,
            contention: self.0.clone(),
            spent_nanos: AtomicU64::new(0),
            queue: Mutex::new(()),
        }
    }
}

/// One tenant's use of the serving threads.
pub struct Pacer {
    id: u64,
    contention: Arc<Contention>,
    spent_nanos: AtomicU64,
    queue: Mutex<()>,
}

impl Pacer {
    pub(super) fn note_activity(&self) {
        let Contention { began, last_caller, until, .. } = &*self.contention;
        if last_caller.load(Relaxed) != self.id && last_caller.swap(self.id, Relaxed) != 0 {
            until.store((began.elapsed() + CONTENDED_FOR).as_millis() as u64, Relaxed);
        }
    }

    pub async fn run<T>(self: &Arc<Self>, work: impl Future<Output = T>) -> T {
        let (mut turn, mut work) = (Turn::new(self), pin!(work));
        poll_fn(|context| turn.poll(context, |context| work.as_mut().poll(context))).await
    }

    /// Work that [`Self::run`] drives is timed only between its waits, so a long loop calls this.
    pub async fn checkpoint(&self) {
        let mut must_wait = self.is_contended();
        poll_fn(|context| {
            if !std::mem::take(&mut must_wait) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }

    fn is_contended(&self) -> bool {
        let Contention { began, until, .. } = &*self.contention;
        let end = until.load(Relaxed);
        if end != 0 && began.elapsed().as_millis() as u64 >= end {
            _ = until.compare_exchange(end, 0, Relaxed, Relaxed);
        }
        end != 0
    }

    fn is_slice_spent(&self) -> bool {
        Duration::from_nanos(self.spent_nanos.load(Relaxed)) >= SLICE
    }

    async fn wait_for_slice(self: Arc<Self>) {
        let _first_in_queue = self.queue.lock().await;
        if self.is_slice_spent() {
            // This returns once other tasks have run, and the sockets have been polled.
            tokio::task::yield_now().await;
            self.spent_nanos.store(0, Relaxed);
        }
    }
}

/// One task's place in its tenant's queue.
pub struct Turn {
    pacer: Arc<Pacer>,
    waiting: Option<BoxFuture<'static, ()>>,
}

impl Turn {
    pub fn new(pacer: &Arc<Pacer>) -> Self {
        Self { pacer: pacer.clone(), waiting: None }
    }

    /// Does the work once it is this task's turn. After `Pending`, the task must poll again when it
    /// is woken, or drop this, since others may be queued behind it.
    pub fn poll<T>(
        &mut self,
        context: &mut Context<'_>,
        work: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<T> {
        if self.waiting.is_none() {
            // Streams can be busy for long after their caller's last call.
            self.pacer.note_activity();
            if !self.pacer.is_contended() {
                return work(context);
            }
            if self.pacer.is_slice_spent() {
                self.waiting = Some(Box::pin(self.pacer.clone().wait_for_slice()));
            }
        }
        if let Some(waiting) = &mut self.waiting {
            ready!(waiting.as_mut().poll(context));
            self.waiting = None;
        }
        let began = Instant::now();
        let progress = work(context);
        self.pacer.spent_nanos.fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
        progress
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_tenant_with_many_busy_tasks_does_not_go_before_another_with_all_of_them() {
        let pacers = Pacers::default();
        let [busy, quiet] = [(); 2].map(|()| Arc::new(pacers.add()));
        quiet.note_activity();
        let done = Arc::new(AtomicU64::new(0));
        let work = |pacer: &Arc<Pacer>| {
            let (pacer, done) = (pacer.clone(), done.clone());
            let work = async move {
                std::thread::sleep(SLICE);
                done.fetch_add(1, Relaxed)
            };
            tokio::spawn(async move { pacer.run(work).await })
        };
        let tasks: Vec<_> = (0..50).map(|_| work(&busy)).collect();
        assert_eq!(work(&quiet).await.unwrap(), 1);
        futures_util::future::try_join_all(tasks).await.unwrap();
    }
}
