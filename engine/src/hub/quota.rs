//! Holds each tenant to its number of open sessions, without counting them at every create.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Hub;
use crate::error::{Reason, Result};

/// Other engines' creates go unseen for at most this long.
const RECOUNT_INTERVAL: Duration = Duration::from_secs(10);

/// A tenant at its limit is counted again sooner, but leaves the store this many times the
/// count's own duration in between.
const REST_FACTOR: u32 = 10;

/// Up to here a count is so quick that it needs no rest.
const FEW: u64 = 1000;

#[derive(Default)]
pub struct Quotas(Mutex<HashMap<String, Arc<Quota>>>);

#[derive(Default)]
struct Quota {
    count: Mutex<Option<Count>>,
    /// Most creates never wait for this: under load, a queue would pass one for each task's turn.
    counting: tokio::sync::Mutex<()>,
}

struct Count {
    /// Includes those created since, but not their ends.
    open: u64,
    made: Instant,
    rest: Duration,
}

impl Quota {
    /// Whether there was room, or `None` if it takes a new count to tell.
    fn take_if_known(&self, limit: u64, patience: Duration) -> Option<bool> {
        let mut count = self.count.lock();
        let count = count.as_mut()?;
        let good_for = if count.open < limit { patience } else { count.rest };
        (count.made.elapsed() < good_for).then(|| count.take(limit))
    }
}

impl Count {
    fn take(&mut self, limit: u64) -> bool {
        let has_room = self.open < limit;
        self.open += u64::from(has_room);
        has_room
    }
}

impl Hub {
    pub(super) async fn reserve_session(&self, tenant: &str) -> Result<()> {
        let limit = self.settings.limits.tenant_sessions;
        let quota = self.quotas.0.lock().entry(tenant.into()).or_default().clone();
        // While another create counts, an old count with room will do.
        let patience =
            if quota.counting.try_lock().is_ok() { RECOUNT_INTERVAL } else { Duration::MAX };
        let has_room = match quota.take_if_known(limit, patience) {
            Some(has_room) => has_room,
            None => self.count_and_take(&quota, tenant, limit).await?,
        };
        if !has_room {
            return Err(Reason::LimitExceeded.because(format!(
                "the limit of {limit} sessions that have not ended is reached (max_tenant_sessions)"
            )));
        }
        Ok(())
    }

    async fn count_and_take(&self, quota: &Quota, tenant: &str, limit: u64) -> Result<bool> {
        let _turn = quota.counting.lock().await;
        if let Some(has_room) = quota.take_if_known(limit, RECOUNT_INTERVAL) {
            return Ok(has_room);
        }
        // Creates wait for a count, but not for each other's when the store is down.
        if !self.is_healthy() {
            return Ok(true);
        }
        let began = Instant::now();
        let open = self.store.open_sessions(tenant).await?;
        let rest = if open > FEW { began.elapsed() * REST_FACTOR } else { Duration::ZERO };
        Ok(quota.count.lock().insert(Count { open, made: Instant::now(), rest }).take(limit))
    }
}
