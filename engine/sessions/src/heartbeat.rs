//! The heartbeat, by which the store records the times when no engine could take a move.
//!
//! Each version of each game has a beat of its own, so missing rules count as an outage too.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::RwLock;
use parlor_core::error::Result;
use parlor_core::referee::{Millis, Session, SessionConfig};
use parlor_core::registry::{Registry, RulesId};
use parlor_core::time::{Timestamp, milliseconds};
use parlor_store::{Outage, Store};

use crate::metrics::STORE_UP;

/// How many beats fit into `outage_after`, so that one late beat is not taken for an outage.
const BEATS_PER_OUTAGE: u32 = 4;
const MIN_INTERVAL: Duration = Duration::from_millis(10);
const MAX_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Heartbeat {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    outage_after: Duration,
    known: RwLock<KnownOutages>,
    /// Held during each periodic beat, so that a caller can wait for its result.
    beating: tokio::sync::Mutex<()>,
    is_failing: AtomicBool,
}

#[derive(Default)]
struct KnownOutages {
    last_beat: Option<Timestamp>,
    /// The rules that the last beat was for.
    rules: Vec<RulesId>,
    outages: Vec<Outage>,
}

impl KnownOutages {
    /// Whether the last beat is recent enough that the session can have no unknown outage.
    fn is_complete(&self, config: &SessionConfig, now: Timestamp, outage_after: Duration) -> bool {
        self.last_beat.is_some_and(|beat| now <= beat.after(outage_after))
            && self.rules.iter().any(|rules| config.is_played_by(rules))
    }

    fn downtime(&self, session: &Session, now: Timestamp) -> Millis {
        let outages = self.outages.iter().filter(|outage| outage.to > session.updated);
        let outages = outages.filter(|outage| session.config.is_played_by(&outage.rules));
        milliseconds(outages.map(|it| it.to.min(now).since(it.from.max(session.updated))).sum())
    }

    fn last_number(&self) -> i64 {
        self.outages.last().map_or(0, |outage| outage.number)
    }
}

impl Heartbeat {
    pub(crate) fn new(store: Arc<dyn Store>, games: Arc<Registry>, outage_after: Duration) -> Self {
        let (known, beating, is_failing) = Default::default();
        Self { store, games, outage_after, known, beating, is_failing }
    }

    /// Whether the last periodic beat reached the store.
    pub(crate) fn is_healthy(&self) -> bool {
        !self.is_failing.load(Ordering::Relaxed)
    }

    pub(crate) async fn run(&self) -> Infallible {
        let interval = (self.outage_after / BEATS_PER_OUTAGE).clamp(MIN_INTERVAL, MAX_INTERVAL);
        loop {
            let beating = self.beating.lock().await;
            let outcome = self.beat().await;
            drop(beating);
            STORE_UP.set(outcome.is_ok().into());
            match (self.is_failing.swap(outcome.is_err(), Ordering::Relaxed), outcome) {
                (false, Err(refusal)) => tracing::error!("{refusal}"),
                (true, Ok(())) => tracing::info!("the store is back"),
                _ => {}
            }
            tokio::time::sleep(interval).await;
        }
    }

    /// The time now, and for how long since the session's last event no engine could serve it.
    pub(crate) async fn now_and_downtime(&self, session: &Session) -> Result<(Timestamp, Millis)> {
        let if_known = || {
            let (now, known) = (self.store.now(), self.known.read());
            let is_complete = known.is_complete(&session.config, now, self.outage_after);
            is_complete.then(|| (now, known.downtime(session, now)))
        };
        if let Some(found) = if_known() {
            return Ok(found);
        }
        let beating = self.beating.lock().await;
        if let Some(found) = if_known() {
            return Ok(found);
        }
        // Released first: while the store is down, callers must not queue for each other's beats.
        drop(beating);
        Box::pin(self.beat()).await?;
        let now = self.store.now();
        Ok((now, self.known.read().downtime(session, now)))
    }

    async fn beat(&self) -> Result<()> {
        let (rules, began) = (self.games.versions(), self.store.now());
        let (is_first, last_outage) = {
            let known = self.known.read();
            (known.last_beat.is_none(), known.last_number())
        };
        // If no other engine uses the store, any gap before this one started was an outage.
        let was_down = is_first && !self.store.is_shared();
        let min_gap = if was_down { Duration::ZERO } else { self.outage_after };
        let mut outages = self.store.heartbeat(&rules, min_gap, last_outage).await?;

        let mut known = self.known.write();
        // Another beat may have added some of them meanwhile.
        outages.retain(|outage| outage.number > known.last_number());
        known.outages.append(&mut outages);
        (known.last_beat, known.rules) = (known.last_beat.max(Some(began)), rules);
        Ok(())
    }
}
