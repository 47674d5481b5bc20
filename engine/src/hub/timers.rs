//! Flags fall, sessions expire and bots resume by due times in the store, so any engine can see
//! to them.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tokio::time::{sleep_until, timeout_at};

use super::slots::Slot;
use super::{Hub, SessionId, bots};
use crate::error::{Reason, Result};
use crate::referee::Session;
use crate::time::Timestamp;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const BATCH: usize = 256;
const MAX_WAKING: usize = 4 * BATCH;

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
        // Those being woken, and those that failed, with when they may be tried again.
        let mut passed_over: HashMap<String, Option<Instant>> = HashMap::new();
        let mut waking: JoinSet<(String, Result<()>)> = JoinSet::new();
        loop {
            passed_over.retain(|_, until| until.is_none_or(|until| Instant::now() < until));
            let (rules, limit) = (self.playable_rules(), BATCH + passed_over.len());
            // The heartbeat reports a store that is down.
            let due = self.store.due(self.store.now(), &rules, limit).await.unwrap_or_default();
            let has_more = due.len() == limit;
            for id in due {
                if waking.len() < MAX_WAKING && !passed_over.contains_key(&id) {
                    passed_over.insert(id.clone(), None);
                    let hub = self.clone();
                    waking.spawn(async move { (id.clone(), hub.wake(&id).await) });
                }
            }
            // One slow session must not hold up the others' flags.
            let next_poll = tokio::time::Instant::now() + POLL_INTERVAL;
            while let Ok(Some(woken)) = timeout_at(next_poll, waking.join_next()).await {
                match woken {
                    Ok((id, Err(refusal))) => {
                        if refusal.reason != Reason::SessionNotFound {
                            tracing::warn!(session = %id, "cannot run a timer: {refusal}");
                        }
                        passed_over.insert(id, Some(Instant::now() + REST_AFTER_FAILURE));
                    }
                    Ok((id, Ok(()))) => _ = passed_over.remove(&id),
                    Err(_) => {}
                }
            }
            if !has_more {
                sleep_until(next_poll).await;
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
