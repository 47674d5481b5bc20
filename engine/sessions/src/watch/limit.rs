//! Limits the number of open watches and feeds.

use std::sync::Arc;

use parlor_core::error::{Limit, Reason, Result};
use parlor_core::metrics::GaugeGuard;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::metrics::WATCHERS;

/// Clones share one count.
#[derive(Clone)]
pub(crate) struct WatcherLimit {
    limit: usize,
    permits: Arc<Semaphore>,
}

pub(crate) struct WatcherPermit {
    _permit: OwnedSemaphorePermit,
    _gauge: GaugeGuard,
}

impl WatcherLimit {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, permits: Arc::new(Semaphore::new(limit.min(Semaphore::MAX_PERMITS))) }
    }

    pub(crate) fn acquire(&self) -> Result<WatcherPermit> {
        let _permit = self.permits.clone().try_acquire_owned().map_err(|_| {
            let why = format!("this engine has its limit of {} watchers", self.limit);
            Reason::LimitExceeded.because(why).with_limit(Limit::Watchers)
        })?;
        Ok(WatcherPermit { _permit, _gauge: GaugeGuard::new(&WATCHERS) })
    }
}
