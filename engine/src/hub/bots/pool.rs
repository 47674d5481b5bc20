//! Bounds how many searches run at once, and lets those that a person awaits go first.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};

use crate::error::{Reason, Refusal};
use crate::rules::RulesError;

const WAITING_HINTS_PER_THREAD: usize = 16;
/// Between any two moves in sessions of bots alone, which no caller's rate holds back.
const UNWATCHED_PAUSE: Duration = Duration::from_millis(1);

pub struct Pool {
    places: Arc<Semaphore>,
    /// Searches that nobody awaits queue here first, so few of them are ever ahead of another.
    unwatched: Arc<Semaphore>,
    /// So do hints, of which only so many may wait.
    hints: Arc<Semaphore>,
    waiting_hints: Semaphore,
    pace: Mutex<()>,
}

/// The right to one search.
pub struct Place {
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

impl Pool {
    pub fn new(threads: usize) -> Self {
        let semaphore = |permits: usize| Semaphore::new(permits.min(Semaphore::MAX_PERMITS));
        Self {
            places: semaphore(threads).into(),
            unwatched: semaphore(threads).into(),
            hints: semaphore(threads).into(),
            waiting_hints: semaphore(threads.saturating_mul(WAITING_HINTS_PER_THREAD)),
            pace: Mutex::default(),
        }
    }

    /// A bot that has run out of patience has no time for more than a glance, and takes that
    /// without a place.
    pub async fn place(&self, patience: Duration) -> Place {
        Place { _permits: [within(patience, &self.places).await, None] }
    }

    /// Gives way to the others, for at most this long.
    pub async fn place_after_others(&self, patience: Duration) -> Place {
        let turn = within(patience / 2, &self.unwatched).await;
        Place { _permits: [within(patience / 2, &self.places).await, turn] }
    }

    pub async fn place_for_hint(&self) -> Result<Place, Refusal> {
        let _waiting = self.waiting_hints.try_acquire().map_err(|_| {
            Reason::Overloaded.because("too many hints are waiting for the bots' threads")
        })?;
        let turn = within(Duration::MAX, &self.hints).await;
        Ok(Place { _permits: [within(Duration::MAX, &self.places).await, turn] })
    }

    /// Holds a session of bots alone back, for at most this long.
    pub async fn keep_pace(&self, patience: Duration) {
        let turn = async {
            let _alone = self.pace.lock().await;
            sleep(UNWATCHED_PAUSE).await;
        };
        _ = timeout(patience, turn).await;
    }
}

async fn within(patience: Duration, places: &Arc<Semaphore>) -> Option<OwnedSemaphorePermit> {
    timeout(patience, places.clone().acquire_owned()).await.ok()?.ok()
}

impl Place {
    /// A search cannot be stopped, so it keeps its place even if the caller goes away.
    pub async fn run<T: Send + 'static>(
        self,
        search: impl Future<Output = Result<T, RulesError>> + Send + 'static,
    ) -> Result<T, RulesError> {
        let search = tokio::spawn(async move {
            let _place = self;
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
        let pool = Pool::new(1);
        let running = pool.place_after_others(Duration::MAX).await;
        let mut earlier = Box::pin(pool.place_after_others(Duration::MAX));
        let mut awaited = Box::pin(pool.place(Duration::MAX));
        assert!((&mut earlier).now_or_never().is_none() && (&mut awaited).now_or_never().is_none());
        drop(running);
        assert!((&mut earlier).now_or_never().is_none());
        drop(awaited.await);
        earlier.await;
    }

    #[tokio::test]
    async fn waiting_hints_are_few_and_keep_no_bot_from_its_move() {
        let pool = Pool::new(1);
        let running = pool.place_for_hint().await.unwrap();
        let mut waiting = [(); WAITING_HINTS_PER_THREAD].map(|()| Box::pin(pool.place_for_hint()));
        assert!(waiting.iter_mut().all(|hint| hint.now_or_never().is_none()));
        assert_eq!(pool.place_for_hint().await.err().unwrap().reason, Reason::Overloaded);

        pool.place(Duration::ZERO).await;
        let mut turn = Box::pin(pool.place(Duration::MAX));
        assert!((&mut turn).now_or_never().is_none());
        drop(running);
        assert!(waiting.iter_mut().all(|hint| hint.now_or_never().is_none()));
        turn.await;
    }

    #[tokio::test]
    async fn a_search_keeps_its_place_when_its_caller_leaves() {
        let (pool, (end, ended)) = (Pool::new(1), oneshot::channel::<()>());
        let search = pool.place(Duration::MAX).await.run(ended.map(Ok));
        assert!(
            search.now_or_never().is_none() && pool.place(Duration::MAX).now_or_never().is_none()
        );
        drop(end);
        pool.place(Duration::MAX).await;
    }
}
