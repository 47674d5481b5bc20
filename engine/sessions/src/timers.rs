//! Polls the store for sessions that are due: a clock has run out, a session has expired, or a bot
//! is late. The due times are in the store, so any engine can handle any of them.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parlor_core::error::{Reason, Result};
use parlor_core::registry::Registry;
use parlor_core::time::Timestamp;
use parlor_store::Store;
use tokio::task::JoinSet;
use tokio::time::{sleep_until, timeout_at};

use crate::SessionId;
use crate::bots::BotQueue;
use crate::heartbeat::Heartbeat;
use crate::live::LiveSessions;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const BATCH: usize = 256;
const MAX_RUNNING: usize = 4 * BATCH;
/// How long a session whose timer failed is skipped, so that it does not block the others.
const RETRY_DELAY: Duration = Duration::from_secs(5);

pub(crate) struct Timers {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    live: Arc<LiveSessions>,
    heartbeat: Arc<Heartbeat>,
    bots: BotQueue,
}

/// Why a due session is not started again.
enum Skipped {
    Running,
    FailedUntil(Instant),
}

impl Timers {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        games: Arc<Registry>,
        live: Arc<LiveSessions>,
        heartbeat: &Arc<Heartbeat>,
        bots: BotQueue,
    ) -> Self {
        Self { store, games, live, heartbeat: heartbeat.clone(), bots }
    }

    pub(crate) async fn run(self: &Arc<Self>) -> Infallible {
        let mut skipped: HashMap<String, Skipped> = HashMap::new();
        let mut running: JoinSet<(String, Result<()>)> = JoinSet::new();
        loop {
            skipped.retain(|_, why| match why {
                Skipped::Running => true,
                Skipped::FailedUntil(until) => Instant::now() < *until,
            });
            let (rules, limit) = (self.games.versions(), BATCH + skipped.len());
            // An error is not logged here, since the heartbeat reports a store that is down.
            let due = self.store.due(self.store.now(), &rules, limit).await.unwrap_or_default();
            let has_more = due.len() == limit;
            for id in due {
                if running.len() < MAX_RUNNING && !skipped.contains_key(&id) {
                    skipped.insert(id.clone(), Skipped::Running);
                    let timers = self.clone();
                    running.spawn(async move { (id.clone(), timers.fire(&id).await) });
                }
            }
            // The wait is bounded, so that one slow session does not delay the others' timeouts.
            let next_poll = tokio::time::Instant::now() + POLL_INTERVAL;
            while let Ok(Some(finished)) = timeout_at(next_poll, running.join_next()).await {
                match finished {
                    Ok((id, Err(refusal))) => {
                        if refusal.reason != Reason::SessionNotFound {
                            tracing::warn!(session = %id, "cannot run a timer: {refusal}");
                        }
                        skipped.insert(id, Skipped::FailedUntil(Instant::now() + RETRY_DELAY));
                    }
                    Ok((id, Ok(()))) => _ = skipped.remove(&id),
                    Err(_) => {}
                }
            }
            if !has_more {
                sleep_until(next_poll).await;
            }
        }
    }

    /// Does whatever is due, and stores the next due time. Nothing may be due yet, since a move
    /// never makes the stored time later.
    async fn fire(&self, id: &str) -> Result<()> {
        let id = SessionId::parse(id)?;
        let mut slot = self.live.cache.lock(&id).await;
        self.live.load_latest(&mut slot, &id).await?.viewable()?;
        if self.live.apply_timeouts(&mut slot).await?.is_none() {
            return self.live.catch_up(&mut slot).await.map(drop);
        }
        let Some(live) = &slot.live else { return Ok(()) };
        let session = &live.table.session;
        let Some(due) = session.due(self.live.committer.timeouts()) else { return Ok(()) };
        // A running clock has had its downtime given back by now. An expiry is extended by it here.
        let (now, downtime) = self.heartbeat.now_and_downtime(session).await?;
        let extension = if session.has_running_clock() { 0 } else { downtime };
        let due = Timestamp(due.0.saturating_add(extension));
        let due = self.bots.wake_if_late(session, now).map_or(due, |again| again.min(due));
        _ = self.store.postpone(live.key, session.version, Some(due)).await?;
        Ok(())
    }
}
