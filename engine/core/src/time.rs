//! Timestamps, and the machine's clocks, which tests can replace.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// Milliseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// The system's time. Sessions use `Store::now` instead, which never goes back.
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

/// A machine's two clocks: the system's time, which can be set, and a monotonic one, which cannot.
/// Clones share them.
#[derive(Clone)]
pub struct Clock(Arc<Sources>);

struct Sources {
    monotonic: Box<dyn Fn() -> Duration + Send + Sync>,
    /// How far a test has moved the monotonic clock.
    advanced: AtomicI64,
    /// For a test's clock, the system's time less the monotonic time.
    origin: Option<AtomicI64>,
}

impl Clock {
    pub fn system() -> Self {
        let began = Instant::now();
        let monotonic = Box::new(move || began.elapsed());
        Self(Arc::new(Sources { monotonic, advanced: 0.into(), origin: None }))
    }

    /// A clock for tests, which stands still until it is advanced.
    pub fn manual(start: Timestamp) -> Self {
        Self::simulated(start, || Duration::ZERO)
    }

    /// A clock for tests, which follows `elapsed`.
    pub fn simulated(
        start: Timestamp,
        elapsed: impl Fn() -> Duration + Send + Sync + 'static,
    ) -> Self {
        let (monotonic, origin) = (Box::new(elapsed), Some(start.0.into()));
        Self(Arc::new(Sources { monotonic, advanced: 0.into(), origin }))
    }

    /// Milliseconds on the monotonic clock, from no particular start.
    pub fn elapsed(&self) -> i64 {
        milliseconds((self.0.monotonic)()) + self.0.advanced.load(SeqCst)
    }

    pub fn system_time(&self) -> Timestamp {
        self.simulated_time().unwrap_or_else(Timestamp::now)
    }

    /// The system's time of a test's clock, or `None` for a real one.
    pub fn simulated_time(&self) -> Option<Timestamp> {
        Some(Timestamp(self.0.origin.as_ref()?.load(SeqCst) + self.elapsed()))
    }

    /// Lets time pass on a test's clock.
    pub fn advance(&self, wait: Duration) {
        self.0.advanced.fetch_add(milliseconds(wait), SeqCst);
    }

    /// Sets the system's time of a test's clock forward, or back if `millis` is negative.
    pub fn step(&self, millis: i64) {
        self.0.origin.iter().for_each(|origin| _ = origin.fetch_add(millis, SeqCst));
    }
}
