//! Flags fall, sessions expire and bots resume by due times in the store, so any engine can see
//! to them.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;

use super::slots::Slot;
use super::{Hub, SessionId, bots};
use crate::error::{Reason, Result};
use crate::referee::Session;
use crate::time::Timestamp;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const BATCH: usize = 256;

/// How long a session that could not be woken is passed over, so that it blocks no other.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(5);

impl Hub {
    /// The due time that is stored with a commit.
    pub(super) fn due(&self, session: &Session) -> Option<Timestamp> {
        session.due(self.patience()).into_iter().chain(bots::due(session)).min()
    }

    /// Stores all that time has done to the session. Returns the time at which nothing more is
    /// due, or `None` if the store had moved on from the session in memory.
    pub(super) async fn keep_time(&self, slot: &mut Slot) -> Result<Option<Timestamp>> {
        loop {
            let Some(live) = &slot.live else { return Ok(None) };
            let (session, now) = (&live.table.session, self.store.now());
            let is_due = || session.due(self.patience()).is_some_and(|due| due <= now);
            if live.rules.is_err() || !session.has_running_clock() && !is_due() {
                return Ok(Some(now));
            }
            let (now, downtime) = self.time_and_downtime(session).await?;
            let Some(command) = session.overdue(now, downtime, self.patience()) else {
                return Ok(Some(now));
            };
            if Box::pin(self.commit(slot, command, now, None)).await?.is_none() {
                return Ok(None);
            }
        }
    }

    pub(super) async fn fire_timers(self: &Arc<Self>) -> Infallible {
        let mut resting: HashMap<String, Instant> = HashMap::new();
        loop {
            resting.retain(|_, since| since.elapsed() < REST_AFTER_FAILURE);
            let (rules, limit) = (self.playable_rules(), BATCH + resting.len());
            // The heartbeat reports a store that is down.
            let due = self.store.due(self.store.now(), &rules, limit).await.unwrap_or_default();
            let has_more = due.len() == limit;
            let mut waking = JoinSet::new();
            for id in due.into_iter().filter(|id| !resting.contains_key(id)) {
                let hub = self.clone();
                waking.spawn(async move { hub.wake(&id).await.map_err(|refusal| (id, refusal)) });
            }
            while let Some(woken) = waking.join_next().await {
                if let Ok(Err((id, refusal))) = woken {
                    if refusal.reason != Reason::SessionNotFound {
                        tracing::warn!(session = %id, "cannot run a timer: {refusal}");
                    }
                    resting.insert(id, Instant::now());
                }
            }
            if !has_more {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        }
    }

    /// A stored due time is only the earliest at which something may be due.
    async fn wake(&self, id: &str) -> Result<()> {
        let id = SessionId::parse(id)?;
        let mut slot = self.slots.lease(&id).await;
        self.fresh(&mut slot, &id).await?.viewable()?;
        if self.keep_time(&mut slot).await?.is_none() {
            return self.catch_up(&mut slot).await.map(drop);
        }
        let Some(live) = &slot.live else { return Ok(()) };
        let session = &live.table.session;
        let Some(due) = session.due(self.patience()) else { return Ok(()) };
        // A running clock has been given its downtime by now. An expiry counts it here.
        let (now, downtime) = self.time_and_downtime(session).await?;
        let grace = if session.has_running_clock() { 0 } else { downtime };
        let due = Timestamp(due.0.saturating_add(grace));
        let due = self.bots.chase(session, now).map_or(due, |again| again.min(due));
        _ = self.store.postpone(live.key, session.version, Some(due)).await?;
        Ok(())
    }
}
