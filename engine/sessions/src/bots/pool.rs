//! Bounds how many searches run at once, and lets those that a person is waiting for go first.

use std::sync::Arc;
use std::time::Duration;

use parlor_core::error::{Reason, Refusal};
use parlor_core::rules::RulesError;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};

const WAITING_HINTS_PER_THREAD: usize = 16;
/// The pause between any two moves in sessions that have only bots. No caller's rate limits them.
const BOTS_ONLY_PAUSE: Duration = Duration::from_millis(1);

pub(crate) struct SearchPool {
    threads: Arc<Semaphore>,
    /// Searches in sessions that have only bots queue here first, so few of them are ever ahead of a
    /// search that a person is waiting for.
    low_priority: Arc<Semaphore>,
    /// Hints also queue here first. `waiting_hints` limits the length of that queue.
    hints: Arc<Semaphore>,
    waiting_hints: Semaphore,
    throttle_lock: Mutex<()>,
}

/// Permission to run one search.
pub(crate) struct SearchPermit {
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

impl SearchPool {
    pub(crate) fn new(threads: usize) -> Self {
        let semaphore = |permits: usize| Semaphore::new(permits.min(Semaphore::MAX_PERMITS));
        Self {
            threads: semaphore(threads).into(),
            low_priority: semaphore(threads).into(),
            hints: semaphore(threads).into(),
            waiting_hints: semaphore(threads.saturating_mul(WAITING_HINTS_PER_THREAD)),
            throttle_lock: Mutex::default(),
        }
    }

    /// After `max_wait` this returns without a thread. The bot's clock is then so low that its
    /// search will be very short.
    pub(crate) async fn acquire(&self, max_wait: Duration) -> SearchPermit {
        SearchPermit { _permits: [acquire_within(max_wait, &self.threads).await, None] }
    }

    /// Lets other searches go first, for at most `max_wait`.
    pub(crate) async fn acquire_low_priority(&self, max_wait: Duration) -> SearchPermit {
        let queued = acquire_within(max_wait / 2, &self.low_priority).await;
        SearchPermit { _permits: [acquire_within(max_wait / 2, &self.threads).await, queued] }
    }

    pub(crate) async fn acquire_for_hint(&self) -> Result<SearchPermit, Refusal> {
        let _waiting = self.waiting_hints.try_acquire().map_err(|_| {
            Reason::Overloaded.because("too many hints are waiting for the bots' threads")
        })?;
        let queued = acquire_within(Duration::MAX, &self.hints).await;
        Ok(SearchPermit { _permits: [acquire_within(Duration::MAX, &self.threads).await, queued] })
    }

    /// Slows down a session that has only bots, by at most `max_wait`.
    pub(crate) async fn throttle(&self, max_wait: Duration) {
        let queued = async {
            let _lock = self.throttle_lock.lock().await;
            sleep(BOTS_ONLY_PAUSE).await;
        };
        _ = timeout(max_wait, queued).await;
    }
}

async fn acquire_within(
    max_wait: Duration,
    threads: &Arc<Semaphore>,
) -> Option<OwnedSemaphorePermit> {
    timeout(max_wait, threads.clone().acquire_owned()).await.ok()?.ok()
}

impl SearchPermit {
    /// A search cannot be stopped, so it keeps its permit even if the caller goes away.
    pub(crate) async fn run<T: Send + 'static>(
        self,
        search: impl Future<Output = Result<T, RulesError>> + Send + 'static,
    ) -> Result<T, RulesError> {
        let search = tokio::spawn(async move {
            let _permit = self;
            search.await
        });
        search.await.map_err(|_| RulesError::Unavailable("the engine is stopping".into()))?
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn an_awaited_search_goes_before_earlier_ones_that_nobody_awaits() {
        let pool = SearchPool::new(1);
        let running = pool.acquire_low_priority(Duration::MAX).await;
        let mut earlier = Box::pin(pool.acquire_low_priority(Duration::MAX));
        let mut awaited = Box::pin(pool.acquire(Duration::MAX));
        assert!((&mut earlier).now_or_never().is_none() && (&mut awaited).now_or_never().is_none());
        drop(running);
        assert!((&mut earlier).now_or_never().is_none());
        drop(awaited.await);
        earlier.await;
    }

    #[tokio::test]
    async fn waiting_hints_are_few_and_keep_no_bot_from_its_move() {
        let pool = SearchPool::new(1);
        let running = pool.acquire_for_hint().await.unwrap();
        let mut waiting =
            [(); WAITING_HINTS_PER_THREAD].map(|()| Box::pin(pool.acquire_for_hint()));
        assert!(waiting.iter_mut().all(|hint| hint.now_or_never().is_none()));
        assert_eq!(pool.acquire_for_hint().await.err().unwrap().reason, Reason::Overloaded);

        pool.acquire(Duration::ZERO).await;
        let mut queued = Box::pin(pool.acquire(Duration::MAX));
        assert!((&mut queued).now_or_never().is_none());
        drop(running);
        assert!(waiting.iter_mut().all(|hint| hint.now_or_never().is_none()));
        queued.await;
    }

    #[tokio::test]
    async fn a_search_keeps_its_permit_when_its_caller_leaves() {
        let (pool, (end, ended)) = (SearchPool::new(1), oneshot::channel::<()>());
        let search = pool.acquire(Duration::MAX).await.run(ended.map(Ok));
        assert!(
            search.now_or_never().is_none() && pool.acquire(Duration::MAX).now_or_never().is_none()
        );
        drop(end);
        pool.acquire(Duration::MAX).await;
    }
}
