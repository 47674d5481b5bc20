//! Limits each tenant's number of open sessions, without counting them in the store at every create.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use parlor_core::error::{Limit, Reason, Result};
use parlor_store::Store;
use tokio::time::Instant;

use crate::heartbeat::Heartbeat;

/// Other engines' creates go unseen for at most this long.
const RECOUNT_INTERVAL: Duration = Duration::from_secs(10);
/// A tenant at its limit is counted again sooner. To spare the store, the pause between two counts
/// is this many times as long as a count takes.
const BACKOFF_FACTOR: u32 = 10;
/// Counting up to this many sessions is so quick that it needs no pause.
const QUICK_COUNT: u64 = 1000;

pub(crate) struct Quotas {
    store: Arc<dyn Store>,
    heartbeat: Arc<Heartbeat>,
    limit: u64,
    by_tenant: Mutex<HashMap<String, Arc<Quota>>>,
}

#[derive(Default)]
struct Quota {
    count: Mutex<Option<Count>>,
    /// Held while the store is counting. Most creates do not take it, since under load they would
    /// get through its queue only one at a time.
    counting: tokio::sync::Mutex<()>,
}

struct Count {
    /// Includes the sessions created here since the count, even those that have ended.
    open: u64,
    counted_at: Instant,
    /// How long the count is trusted once it has reached the limit.
    backoff: Duration,
}

impl Quota {
    /// Returns whether there was room, or `None` if the count is too old to tell.
    fn try_reserve(&self, limit: u64, max_age: Duration) -> Option<bool> {
        let mut count = self.count.lock();
        let count = count.as_mut()?;
        let max_age = if count.open < limit { max_age } else { count.backoff };
        (count.counted_at.elapsed() < max_age).then(|| count.reserve(limit))
    }
}

impl Count {
    fn reserve(&mut self, limit: u64) -> bool {
        let has_room = self.open < limit;
        self.open += u64::from(has_room);
        has_room
    }
}

impl Quotas {
    pub(crate) fn new(store: Arc<dyn Store>, heartbeat: Arc<Heartbeat>, limit: u64) -> Self {
        Self { store, heartbeat, limit, by_tenant: Mutex::default() }
    }

    /// Counts one more session for the tenant, or refuses it.
    pub(crate) async fn reserve(&self, tenant: &str) -> Result<()> {
        let limit = self.limit;
        let quota = self.by_tenant.lock().entry(tenant.into()).or_default().clone();
        // While another create is counting, an old count that has room is good enough.
        let is_counting = quota.counting.try_lock().is_err();
        let max_age = if is_counting { Duration::MAX } else { RECOUNT_INTERVAL };
        let has_room = match quota.try_reserve(limit, max_age) {
            Some(has_room) => has_room,
            None => self.recount_and_reserve(&quota, tenant).await?,
        };
        if !has_room {
            let why = format!("the limit of {limit} sessions that have not ended is reached");
            return Err(Reason::LimitExceeded.because(why).with_limit(Limit::TenantSessions));
        }
        Ok(())
    }

    async fn recount_and_reserve(&self, quota: &Quota, tenant: &str) -> Result<bool> {
        let _counting = quota.counting.lock().await;
        if let Some(has_room) = quota.try_reserve(self.limit, RECOUNT_INTERVAL) {
            return Ok(has_room);
        }
        // While the store is down, creates must not queue here for each other's counts to fail.
        if !self.heartbeat.is_healthy() {
            return Ok(true);
        }
        let began = Instant::now();
        let open = self.store.open_sessions(tenant).await?;
        let backoff =
            if open > QUICK_COUNT { began.elapsed() * BACKOFF_FACTOR } else { Duration::ZERO };
        let count = Count { open, counted_at: Instant::now(), backoff };
        Ok(quota.count.lock().insert(count).reserve(self.limit))
    }
}
