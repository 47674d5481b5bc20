//! Counts the calls under way and the bytes that they hold, and sheds those past the limits.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::{Reason, Result};
use crate::limits::Limits;

/// Smaller requests are bounded by their number alone, so moves go on while imports are shed.
const LARGE_REQUEST_BYTES: usize = 8 * 1024;

pub struct Lane {
    calls: Allowance,
    bytes: Allowance,
}

impl Lane {
    pub fn new(limits: &Limits) -> Arc<Self> {
        let allowance = |limit| Allowance { limit, used: AtomicUsize::new(0) };
        Arc::new(Self {
            calls: allowance(limits.calls_in_flight),
            bytes: allowance(limits.bytes_in_flight.max(limits.message_bytes)),
        })
    }

    pub fn enter(self: &Arc<Self>) -> Result<Permit> {
        if !self.calls.take(1) {
            let limit = self.calls.limit;
            let message = format!("{limit} calls are already under way (max_calls_in_flight)");
            return Err(Reason::Overloaded.because(message));
        }
        Ok(Permit { lane: self.clone(), calls: 1, bytes: 0 })
    }

    /// A permit that is no call, and counts only the bytes that it holds.
    pub fn look_in(self: &Arc<Self>) -> Permit {
        Permit { lane: self.clone(), calls: 0, bytes: 0 }
    }
}

/// One call's place, which is given back on drop.
#[must_use]
pub struct Permit {
    lane: Arc<Lane>,
    calls: usize,
    bytes: usize,
}

impl Permit {
    /// Makes room for a request of this size.
    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        if bytes <= LARGE_REQUEST_BYTES {
            return Ok(());
        }
        if !self.lane.bytes.take(bytes) {
            let limit = self.lane.bytes.limit;
            let message =
                format!("large requests under way would pass {limit} bytes (max_bytes_in_flight)");
            return Err(Reason::Overloaded.because(message));
        }
        self.bytes += bytes;
        Ok(())
    }

    pub fn release_bytes(&mut self) {
        self.lane.bytes.give_back(std::mem::take(&mut self.bytes));
    }

    /// For the messages of a stream, which go on arriving after this permit is dropped.
    pub fn for_bytes_only(&self) -> Self {
        self.lane.look_in()
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.lane.calls.give_back(self.calls);
        self.release_bytes();
    }
}

struct Allowance {
    limit: usize,
    used: AtomicUsize,
}

impl Allowance {
    fn take(&self, amount: usize) -> bool {
        let more = |used: usize| used.checked_add(amount).filter(|&sum| sum <= self.limit);
        self.used.fetch_update(Relaxed, Relaxed, more).is_ok()
    }

    fn give_back(&self, amount: usize) {
        if amount > 0 {
            self.used.fetch_sub(amount, Relaxed);
        }
    }
}
