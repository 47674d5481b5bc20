//! Bounds how many searches run at once, and lets those that a person awaits go first.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::rules::RulesError;

pub struct Pool {
    places: Arc<Semaphore>,
    /// Searches that nobody awaits queue here first, so few of them are ever ahead of another.
    unwatched: Arc<Semaphore>,
}

/// The right to one search.
pub struct Place {
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

impl Pool {
    pub fn new(threads: usize) -> Self {
        let semaphore = || Arc::new(Semaphore::new(threads.min(Semaphore::MAX_PERMITS)));
        Self { places: semaphore(), unwatched: semaphore() }
    }

    pub async fn place(&self) -> Place {
        Place { _permits: [self.places.clone().acquire_owned().await.ok(), None] }
    }

    /// Gives way to the others, for at most this long.
    pub async fn place_after_others(&self, patience: Duration) -> Place {
        let turn = tokio::time::timeout(patience, self.unwatched.clone().acquire_owned()).await;
        let place = self.places.clone().acquire_owned().await;
        Place { _permits: [place.ok(), turn.ok().and_then(Result::ok)] }
    }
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
        let mut awaited = Box::pin(pool.place());
        assert!((&mut earlier).now_or_never().is_none() && (&mut awaited).now_or_never().is_none());
        drop(running);
        assert!((&mut earlier).now_or_never().is_none());
        drop(awaited.await);
        earlier.await;
    }

    #[tokio::test]
    async fn a_search_keeps_its_place_when_its_caller_leaves() {
        let (pool, (end, ended)) = (Pool::new(1), oneshot::channel::<()>());
        let search = pool.place().await.run(ended.map(Ok));
        assert!(search.now_or_never().is_none() && pool.place().now_or_never().is_none());
        drop(end);
        pool.place().await;
    }
}
