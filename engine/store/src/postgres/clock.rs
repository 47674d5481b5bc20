//! Estimates the database's time from occasional readings and the local monotonic clock.

use std::time::Instant;

use parking_lot::Mutex;
use parlor_core::time::{Clock, Timestamp, milliseconds};

pub(crate) struct DatabaseClock {
    pub clock: Clock,
    started: Instant,
    /// The database's time at `started`.
    origin: Mutex<Timestamp>,
}

impl DatabaseClock {
    pub(crate) fn new(clock: Clock) -> Self {
        Self { clock, started: Instant::now(), origin: Mutex::default() }
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.clock.now_from(|| self.origin.lock().after(self.started.elapsed()))
    }

    /// Adjusts the estimate with a reading that the database took between `asked` and now. A slow
    /// reply is imprecise, so the estimate moves only as far as is needed to agree with it.
    pub(crate) fn correct(&self, reading: Timestamp, asked: Instant) {
        let origin_if_read = |at: Instant| Timestamp(reading.0 - milliseconds(at - self.started));
        let mut origin = self.origin.lock();
        *origin = (*origin).clamp(origin_if_read(Instant::now()), origin_if_read(asked));
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn time_follows_the_database_forwards_and_waits_when_it_is_set_back() {
        let (clock, hour) = (DatabaseClock::new(Clock::system()), Duration::from_secs(3600));
        let reading = Timestamp::now().before(24 * hour);
        clock.correct(reading, Instant::now());
        let first = clock.now();
        assert!(reading <= first && first < reading.after(hour));

        clock.correct(reading.before(hour), Instant::now());
        assert_eq!(clock.now(), first);
        clock.correct(reading.after(hour), Instant::now());
        assert!(clock.now() >= reading.after(hour));
    }
}
