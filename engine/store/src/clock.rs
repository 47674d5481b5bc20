//! Store time: the time that all engines on a store agree on, and that never goes back.
//!
//! It runs on each engine's monotonic clock, and each heartbeat compares it with the system clock of
//! the store's machine. If that has jumped forward, store time follows, and the gap between
//! heartbeats is recorded as an outage. If it has jumped back, store time runs on, and the store
//! adds the jump to its `set_back`. So store time is the system's time plus `set_back`.
//!
//! Heartbeats and outages are stored in the system's time, as release 1 reads them, so a jump back
//! moves them too. Every other time that a store compares is in store time.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use parlor_core::time::{Clock, Timestamp};

use crate::metrics;

/// A smaller difference is taken for drift. If the system clock is that little behind, store time
/// waits for it.
pub(crate) const MAX_DRIFT_MILLIS: i64 = 500;

/// A heartbeat that lies further ahead than this is damaged, and says nothing about any clock.
pub(crate) const MAX_JUMP_MILLIS: i64 = 1000 * 366 * 24 * 60 * 60 * 1000;

/// What a heartbeat found.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub system_time: Timestamp,
    pub set_back: i64,
    /// How much of `set_back` this heartbeat added.
    pub jumped_back: i64,
}

impl Reading {
    /// Compares the system's time with the store's last heartbeat, and with the engine's estimate of
    /// store time, if it has one.
    pub(crate) fn take(
        system_time: Timestamp,
        set_back: i64,
        last_beat: Option<Timestamp>,
        estimate: Option<Timestamp>,
    ) -> Self {
        let estimate = estimate.map(|time| Timestamp(time.0.saturating_sub(set_back)));
        let behind = last_beat.max(estimate).map_or(0, |time| time.0.saturating_sub(system_time.0));
        let jumped_back = if behind > MAX_DRIFT_MILLIS { behind } else { 0 };
        Self { system_time, set_back: set_back.saturating_add(jumped_back), jumped_back }
    }
}

pub(crate) struct StoreClock {
    pub source: Clock,
    /// Store time less the monotonic time.
    origin: AtomicI64,
    latest: AtomicI64,
    set_back: AtomicI64,
    /// Whether there has been a reading. It is locked during a correction.
    is_set: Mutex<bool>,
}

impl StoreClock {
    /// It tells the time only after the first call of [`Self::correct`].
    pub(crate) fn new(source: Clock) -> Self {
        let (origin, latest, set_back, is_set) = Default::default();
        Self { source, origin, latest, set_back, is_set }
    }

    pub(crate) fn now(&self) -> Timestamp {
        let now = self.origin.load(Relaxed).saturating_add(self.source.elapsed());
        Timestamp(now.max(self.latest.fetch_max(now, Relaxed)))
    }

    pub(crate) fn estimate(&self) -> Option<Timestamp> {
        self.is_set.lock().then(|| self.now())
    }

    pub(crate) fn set_back(&self) -> i64 {
        self.set_back.load(Relaxed)
    }

    /// Takes in a reading that was made after the monotonic time `asked`. A slow reply is imprecise,
    /// so store time moves only as far as is needed to agree with it.
    pub(crate) fn correct(&self, reading: Reading, asked: i64) {
        let mut is_set = self.is_set.lock();
        let time = reading.system_time.0.saturating_add(reading.set_back);
        let before = self.origin.load(Relaxed);
        let earliest = time.saturating_sub(self.source.elapsed());
        // Each clock rounds down to a millisecond by itself, so they may differ by one.
        let latest = time.saturating_sub(asked).saturating_add(1).max(earliest);
        // A reading from before a jump forward may arrive after one that has shown the jump.
        if *is_set && before.saturating_sub(latest) > 2 * MAX_DRIFT_MILLIS {
            return;
        }
        let origin = if *is_set { before.clamp(earliest, latest) } else { earliest };
        self.origin.store(origin, Relaxed);
        self.set_back.store(reading.set_back, Relaxed);
        if reading.jumped_back > 0 {
            report("back", reading.jumped_back, "players' clocks run on");
        } else if *is_set && origin.saturating_sub(before) > MAX_DRIFT_MILLIS {
            report("forward", origin.saturating_sub(before), "that is treated as downtime");
        }
        *is_set = true;
    }
}

fn report(direction: &'static str, millis: i64, outcome: &str) {
    let jump =
        humantime::format_duration(Duration::from_secs(millis.unsigned_abs().div_ceil(1000)));
    tracing::warn!("the store's system clock has jumped {direction} by {jump}; {outcome}");
    metrics::clock_jump(direction);
}
