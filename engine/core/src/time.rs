//! Timestamps, and a clock that tests can control.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Milliseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// The system's time. Sessions use `Store::now` instead, so that replicas agree.
    pub fn now() -> Self {
        Self(0).after(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
    }

    pub fn after(self, wait: Duration) -> Self {
        Self(self.0.saturating_add(milliseconds(wait)))
    }

    pub fn before(self, wait: Duration) -> Self {
        Self(self.0.saturating_sub(milliseconds(wait)))
    }

    /// The time since `earlier`, or zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }
}

pub fn milliseconds(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

/// A source of time that never goes back. Clones share one time.
#[derive(Clone, Debug)]
pub struct Clock {
    latest: Arc<AtomicI64>,
    manual: bool,
}

impl Clock {
    pub fn system() -> Self {
        Self { latest: Arc::default(), manual: false }
    }

    /// A clock for tests, which stands still until it is advanced.
    pub fn manual(start: Timestamp) -> Self {
        Self { latest: Arc::new(start.0.into()), manual: true }
    }

    pub fn now(&self) -> Timestamp {
        self.now_from(Timestamp::now)
    }

    pub fn advance(&self, wait: Duration) {
        self.latest.fetch_max(self.now().after(wait).0, Ordering::SeqCst);
    }

    /// The time of a manual clock, or `None` for a system clock.
    pub fn manual_time(&self) -> Option<Timestamp> {
        self.manual.then(|| Timestamp(self.latest.load(Ordering::SeqCst)))
    }

    /// Like `now`, but reads `source` in place of the system's time.
    pub fn now_from(&self, source: impl FnOnce() -> Timestamp) -> Timestamp {
        self.manual_time().unwrap_or_else(|| {
            let now = source();
            now.max(Timestamp(self.latest.fetch_max(now.0, Ordering::SeqCst)))
        })
    }
}
