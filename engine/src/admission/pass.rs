//! What one caller may do for as long as its key is good.

use std::num::NonZeroU32;
use std::sync::Arc;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

use super::lane::{Lane, Permit};
use crate::caller::Caller;
use crate::error::{Reason, Refusal, Result};
use crate::latch::Latch;
use crate::limits::Limits;

/// The server admits each call with one. A call that carries a stream of requests finds its pass
/// in the request's extensions, and admits each request itself.
#[derive(Clone)]
pub struct Pass(Arc<Terms>);

struct Terms {
    caller: Caller,
    lane: Arc<Lane>,
    rate: Rate,
    revoked: Latch,
}

impl Pass {
    pub(super) fn new(caller: Caller, lane: &Arc<Lane>, rate: Rate) -> Self {
        Self(Arc::new(Terms { caller, lane: lane.clone(), rate, revoked: Latch::default() }))
    }

    pub fn caller(&self) -> &Caller {
        &self.0.caller
    }

    /// Keep the permit until the request is answered.
    pub fn admit(&self) -> Result<Permit> {
        if self.0.revoked.is_set() {
            return Err(revoked());
        }
        // In this order, a call that is shed costs none of the rate.
        let permit = self.0.lane.enter()?;
        self.0.rate.spend()?;
        Ok(permit)
    }

    /// Waits for the key to be revoked.
    pub async fn revocation(&self) -> Refusal {
        self.0.revoked.wait().await;
        revoked()
    }

    pub(super) fn revoke(&self) {
        self.0.revoked.set();
    }

    pub(super) fn rate(&self) -> Rate {
        self.0.rate.clone()
    }
}

fn revoked() -> Refusal {
    Reason::BadApiKey.because("the API key was revoked")
}

/// A bucket that holds one second's calls. Clones share it.
#[derive(Clone)]
pub(super) struct Rate(Option<Arc<(NonZeroU32, DefaultDirectRateLimiter)>>);

impl Rate {
    pub fn new(limits: &Limits) -> Self {
        let bucket = |rate| Arc::new((rate, RateLimiter::direct(Quota::per_second(rate))));
        // The bucket counts in nanoseconds, so it cannot tell a higher rate from none.
        Self(limits.call_rate.filter(|rate| rate.get() <= 1_000_000_000).map(bucket))
    }

    fn spend(&self) -> Result<()> {
        let Some((rate, bucket)) = self.0.as_deref() else { return Ok(()) };
        bucket.check().map_err(|_| {
            Reason::RateLimited.because(format!("more than {rate} calls a second (max_call_rate)"))
        })
    }
}
