//! Limits each tenant's open sessions and stored bytes, without counting them in the store at every
//! create. It also refuses new sessions while the store's disk is nearly full.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use parlor_core::error::{Limit, Reason, Result};
use parlor_store::{NewSession, Store};
use tokio::time::Instant;

use crate::Config;
use crate::heartbeat::Heartbeat;

/// Other engines' creates, and the growth of sessions, go unseen for at most this long.
const RECOUNT_INTERVAL: Duration = Duration::from_secs(10);
/// A tenant at its limit is counted again sooner. To spare the store, the pause between two counts
/// is this many times as long as a count takes.
const BACKOFF_FACTOR: u32 = 10;
/// Counting up to this many sessions is so quick that it needs no pause.
const QUICK_COUNT: u64 = 1000;
/// A count is also out of date once this engine has added this fraction of the quota of bytes.
const RECOUNTS_PER_QUOTA: u64 = 16;

pub(crate) struct Quotas {
    store: Arc<dyn Store>,
    heartbeat: Arc<Heartbeat>,
    limit: Usage,
    by_tenant: Mutex<HashMap<String, Arc<Quota>>>,
}

#[derive(Clone, Copy)]
struct Usage {
    open: u64,
    bytes: u64,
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
    used: Usage,
    bytes_added: u64,
    counted_at: Instant,
    /// How long the count is trusted once it has reached a limit.
    backoff: Duration,
}

/// The error is the limit that leaves no room.
type Room = std::result::Result<(), Limit>;

impl Quota {
    /// Returns `None` if the count is too old to tell.
    fn try_reserve(&self, wanted: Usage, limit: Usage, max_age: Duration) -> Option<Room> {
        let mut count = self.count.lock();
        let count = count.as_mut()?;
        let is_near = count.bytes_added > limit.bytes / RECOUNTS_PER_QUOTA;
        let has_room = count.room_for(wanted, limit).is_ok();
        let max_age = if has_room && !is_near { max_age } else { count.backoff };
        (count.counted_at.elapsed() < max_age).then(|| count.reserve(wanted, limit))
    }
}

impl Count {
    /// One session may take a tenant past its bytes. So a tenant is either full or not, and an import
    /// can be refused before its size is known.
    fn room_for(&self, wanted: Usage, limit: Usage) -> Room {
        if wanted.open > 0 && self.used.open >= limit.open {
            Err(Limit::TenantSessions)
        } else if self.used.bytes >= limit.bytes || wanted.bytes > limit.bytes {
            Err(Limit::TenantBytes)
        } else {
            Ok(())
        }
    }

    fn reserve(&mut self, wanted: Usage, limit: Usage) -> Room {
        self.room_for(wanted, limit)?;
        self.used.open += wanted.open;
        self.used.bytes += wanted.bytes;
        self.bytes_added += wanted.bytes;
        Ok(())
    }
}

impl Quotas {
    pub(crate) fn new(store: Arc<dyn Store>, heartbeat: Arc<Heartbeat>, config: &Config) -> Self {
        let limit = Usage { open: config.max_tenant_sessions, bytes: config.max_tenant_bytes };
        Self { store, heartbeat, limit, by_tenant: Mutex::default() }
    }

    /// Counts one more session for its tenant, or refuses it.
    pub(crate) async fn reserve(&self, new: &NewSession) -> Result<()> {
        let open = u64::from(!new.listing.status.has_ended());
        self.take(&new.tenant, Usage { open, bytes: new.stored_bytes() }).await
    }

    /// Refuses if not even the smallest ended session would fit.
    pub(crate) async fn check_room(&self, tenant: &str) -> Result<()> {
        self.take(tenant, Usage { open: 0, bytes: 0 }).await
    }

    async fn take(&self, tenant: &str, wanted: Usage) -> Result<()> {
        if !self.store.has_room(wanted.bytes).await? {
            let why = "the store's disk is nearly full, so it takes no new sessions";
            return Err(Reason::StoreUnavailable.because(why));
        }
        let quota = self.by_tenant.lock().entry(tenant.into()).or_default().clone();
        // While another create is counting, an old count that has room is good enough.
        let is_counting = quota.counting.try_lock().is_err();
        let max_age = if is_counting { Duration::MAX } else { RECOUNT_INTERVAL };
        let room = match quota.try_reserve(wanted, self.limit, max_age) {
            Some(room) => room,
            None => self.recount_and_reserve(&quota, tenant, wanted).await?,
        };
        room.map_err(|limit| {
            let Usage { open, bytes } = self.limit;
            let why = match limit {
                Limit::TenantSessions => {
                    format!("the limit of {open} sessions that have not ended is reached")
                }
                _ => format!("the limit of {bytes} bytes of stored sessions is reached"),
            };
            Reason::LimitExceeded.because(why).with_limit(limit)
        })
    }

    async fn recount_and_reserve(
        &self,
        quota: &Quota,
        tenant: &str,
        wanted: Usage,
    ) -> Result<Room> {
        let _counting = quota.counting.lock().await;
        if let Some(room) = quota.try_reserve(wanted, self.limit, RECOUNT_INTERVAL) {
            return Ok(room);
        }
        // While the store is down, creates must not queue here for each other's counts to fail.
        if !self.heartbeat.is_healthy() {
            return Ok(Ok(()));
        }
        let began = Instant::now();
        let open = self.store.open_sessions(tenant).await?;
        let used = Usage { open, bytes: self.store.stored_bytes(tenant).await? };
        let backoff =
            if open > QUICK_COUNT { began.elapsed() * BACKOFF_FACTOR } else { Duration::ZERO };
        let count = Count { used, bytes_added: 0, counted_at: Instant::now(), backoff };
        Ok(quota.count.lock().insert(count).reserve(wanted, self.limit))
    }
}
