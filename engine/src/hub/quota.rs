//! Holds each tenant to its number of open sessions, without counting them at every create.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Hub;
use crate::error::{Reason, Result};

/// Other engines' creates go unseen for at most this long.
const RECOUNT_INTERVAL: Duration = Duration::from_secs(10);

/// A tenant at its limit is counted again sooner, but leaves the store this many times the
/// count's own duration in between.
const REST_FACTOR: u32 = 10;

#[derive(Default)]
pub struct Quotas(parking_lot::Mutex<HashMap<String, Arc<tokio::sync::Mutex<Option<Count>>>>>);

struct Count {
    /// Includes those created since, but not their ends.
    open: u64,
    made: Instant,
    rest: Duration,
}

impl Hub {
    pub(super) async fn reserve_session(&self, tenant: &str) -> Result<()> {
        /// Up to here a count is so quick that it needs no rest.
        const FEW: u64 = 1000;
        let limit = self.settings.limits.tenant_sessions;
        let count = self.quotas.0.lock().entry(tenant.into()).or_default().clone();
        let mut count = count.lock().await;
        let is_good = |count: &Count| {
            count.made.elapsed() < if count.open < limit { RECOUNT_INTERVAL } else { count.rest }
        };
        let count = match count.take().filter(is_good) {
            Some(good) => count.insert(good),
            None => {
                // Creates wait for a count, but not for each other's when the store is down.
                if !self.is_healthy() {
                    return Ok(());
                }
                let began = Instant::now();
                let open = self.store.open_sessions(tenant).await?;
                let rest = if open > FEW { began.elapsed() * REST_FACTOR } else { Duration::ZERO };
                count.insert(Count { open, made: Instant::now(), rest })
            }
        };
        if count.open >= limit {
            return Err(Reason::LimitExceeded.because(format!(
                "the limit of {limit} sessions that have not ended is reached (max_tenant_sessions)"
            )));
        }
        count.open += 1;
        Ok(())
    }
}
