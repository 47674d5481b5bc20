//! A caller whose API key has been checked, with the limits that apply to it.

use std::num::NonZeroU32;
use std::sync::Arc;

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parlor_core::error::{Limit, Reason, Refusal, Result};
use parlor_sessions::Caller;

use super::share::{CallLength, Permit, Share};
use crate::latch::Latch;
use crate::limits::Limits;

/// The server puts one into the extensions of every request. Clones share their limits.
#[derive(Clone)]
pub struct LimitedCaller(Arc<Shared>);

struct Shared {
    caller: Caller,
    share: Share,
    rate: CallRate,
    revoked: Latch,
}

impl LimitedCaller {
    pub(super) fn new(caller: Caller, share: Share, rate: CallRate) -> Self {
        Self(Arc::new(Shared { caller, share, rate, revoked: Latch::default() }))
    }

    pub fn share(&self) -> &Share {
        &self.0.share
    }

    pub fn caller(&self) -> &Caller {
        &self.0.caller
    }

    /// Admits one call. Keep the permit until the call is answered.
    pub fn admit(&self, length: CallLength) -> Result<Permit> {
        if self.0.revoked.is_set() {
            return Err(revoked());
        }
        self.0.share.pacer.note_activity();
        // In this order, a call that is shed does not count against the rate.
        let permit = self.0.share.reserve_call(length)?;
        self.0.rate.check()?;
        Ok(permit)
    }

    pub async fn wait_for_revocation(&self) -> Refusal {
        self.0.revoked.wait().await;
        revoked()
    }

    pub(super) fn revoke(&self) {
        self.0.revoked.set();
    }

    pub(super) fn rate(&self) -> CallRate {
        self.0.rate.clone()
    }
}

fn revoked() -> Refusal {
    Reason::BadApiKey.because("the API key was revoked")
}

/// A token bucket that holds one second's calls, or `None` for no limit. Clones share it.
#[derive(Clone, Default)]
pub(super) struct CallRate(Option<Arc<(NonZeroU32, DefaultDirectRateLimiter)>>);

impl CallRate {
    pub fn new(limits: &Limits) -> Self {
        let bucket = |rate| Arc::new((rate, RateLimiter::direct(Quota::per_second(rate))));
        // The bucket counts in nanoseconds, so a higher rate is treated as no limit.
        Self(limits.call_rate.filter(|rate| rate.get() <= 1_000_000_000).map(bucket))
    }

    fn check(&self) -> Result<()> {
        let Some((rate, bucket)) = self.0.as_deref() else { return Ok(()) };
        bucket.check().map_err(|not_until| {
            let why = format!("more than {rate} calls a second");
            let refusal = Reason::RateLimited.because(why).with_limit(Limit::CallRate);
            Refusal { retry_after: Some(not_until.wait_time_from(bucket.clock().now())), ..refusal }
        })
    }
}
