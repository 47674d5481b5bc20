//! Counts the calls in flight and the bytes that they hold, and sheds those past the limits.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parlor_core::error::{Limit, Reason, Result};

use crate::limits::Limits;

/// Smaller requests are limited only by their number, so moves go on while imports are shed.
const LARGE_REQUEST_BYTES: usize = 8 * 1024;

pub struct InFlight {
    calls: BoundedCounter,
    bytes: BoundedCounter,
}

impl InFlight {
    pub fn new(limits: &Limits) -> Arc<Self> {
        let counter = |limit| BoundedCounter { limit, used: AtomicUsize::new(0) };
        Arc::new(Self {
            calls: counter(limits.calls_in_flight),
            bytes: counter(limits.bytes_in_flight.max(limits.message_bytes)),
        })
    }

    pub fn acquire(self: &Arc<Self>) -> Result<Permit> {
        if !self.calls.try_add(1) {
            let why = format!("{} calls are already under way", self.calls.limit);
            return Err(Reason::Overloaded.because(why).with_limit(Limit::CallsInFlight));
        }
        Ok(Permit { in_flight: self.clone(), calls: 1, bytes: AtomicUsize::new(0) })
    }

    /// A permit that does not count as a call, and so cannot be refused.
    pub fn acquire_for_bytes(self: &Arc<Self>) -> Permit {
        Permit { in_flight: self.clone(), calls: 0, bytes: AtomicUsize::new(0) }
    }
}

/// One call's share of the limits, which is released on drop.
#[must_use]
pub struct Permit {
    in_flight: Arc<InFlight>,
    calls: usize,
    bytes: AtomicUsize,
}

impl Permit {
    /// Counts a request of this size, or sheds it.
    pub fn reserve_bytes(&self, bytes: usize) -> Result<()> {
        if bytes <= LARGE_REQUEST_BYTES {
            return Ok(());
        }
        if !self.in_flight.bytes.try_add(bytes) {
            let limit = self.in_flight.bytes.limit;
            let why = format!("large requests under way would pass {limit} bytes");
            return Err(Reason::Overloaded.because(why).with_limit(Limit::BytesInFlight));
        }
        self.bytes.fetch_add(bytes, Relaxed);
        Ok(())
    }

    pub fn release_bytes(&self) {
        self.in_flight.bytes.subtract(self.bytes.swap(0, Relaxed));
    }

    /// For the messages of a stream, which may go on arriving after this permit is dropped.
    pub fn for_bytes_only(&self) -> Self {
        self.in_flight.acquire_for_bytes()
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.in_flight.calls.subtract(self.calls);
        self.release_bytes();
    }
}

struct BoundedCounter {
    limit: usize,
    used: AtomicUsize,
}

impl BoundedCounter {
    fn try_add(&self, amount: usize) -> bool {
        let more = |used: usize| used.checked_add(amount).filter(|&sum| sum <= self.limit);
        self.used.fetch_update(Relaxed, Relaxed, more).is_ok()
    }

    fn subtract(&self, amount: usize) {
        if amount > 0 {
            self.used.fetch_sub(amount, Relaxed);
        }
    }
}
