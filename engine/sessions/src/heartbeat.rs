//! The heartbeat, by which the store records the times when no engine could take a move.
//!
//! Each version of each game has a beat of its own, so missing rules count as an outage too. So
//! has the store as a whole, by which retention leaves out downtime and jumps of the clock.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::RwLock;
use parlor_core::error::Result;
use parlor_core::referee::{Millis, Session, SessionConfig};
use parlor_core::registry::{Registry, RulesId};
use parlor_core::time::{Timestamp, milliseconds};
use parlor_store::Store;

use crate::metrics::STORE_UP;
use crate::outages::Outages;

/// How many beats fit into `outage_after`, so that one late beat is not taken for an outage.
const BEATS_PER_OUTAGE: u32 = 4;
/// If the store is always slower than `outage_after`, a call goes on with what this many beats found.
const MAX_BEATS_PER_CALL: usize = 3;
const MIN_INTERVAL: Duration = Duration::from_millis(10);
const MAX_INTERVAL: Duration = Duration::from_secs(1);

/// No game has an empty id.
const WHOLE_STORE: RulesId = RulesId { game: String::new(), version: 0 };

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
    outages: BTreeMap<RulesId, Outages>,
    last_number: i64,
}

impl KnownOutages {
    /// Whether the last beat is recent enough that the session can have no unknown outage.
    fn is_complete(&self, config: &SessionConfig, now: Timestamp, outage_after: Duration) -> bool {
        self.last_beat.is_some_and(|beat| now <= beat.after(outage_after))
            && self.rules.iter().any(|rules| config.is_played_by(rules))
    }

    fn now_and_downtime(&self, session: &Session, now: Timestamp) -> (Timestamp, Millis) {
        let config = &session.config;
        let outages = self.outages.iter().find(|(rules, _)| config.is_played_by(rules));
        let since = config.store_time(session.updated);
        let (downtime, now) =
            outages.map_or((Duration::ZERO, now), |(_, it)| it.downtime(since, now));
        (config.local_time(now), milliseconds(downtime))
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

    /// The store time since which engines have been up for this long.
    pub(crate) async fn uptime_ago(&self, uptime: Duration) -> Result<Timestamp> {
        // The time is read first, so that the beat records any jump that it includes.
        let now = self.store.now();
        let is_recent = |beat: Timestamp| now <= beat.after(self.outage_after);
        if !self.known.read().last_beat.is_some_and(is_recent) {
            self.beat().await?;
        }
        let known = self.known.read();
        let outages = known.outages.get(&WHOLE_STORE);
        Ok(outages.map_or(now.before(uptime), |outages| outages.uptime_before(now, uptime)))
    }

    /// The session's time now, and for how long since its last event no engine could serve it.
    pub(crate) async fn now_and_downtime(&self, session: &Session) -> Result<(Timestamp, Millis)> {
        let if_known = || {
            let (now, known) = (self.store.now(), self.known.read());
            let is_complete = known.is_complete(&session.config, now, self.outage_after);
            is_complete.then(|| known.now_and_downtime(session, now))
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
        // A reply that was held up says nothing of the time since, which may be an outage too.
        for _ in 0..MAX_BEATS_PER_CALL {
            Box::pin(self.beat()).await?;
            if let Some(found) = if_known() {
                return Ok(found);
            }
        }
        let now = self.store.now();
        Ok(self.known.read().now_and_downtime(session, now))
    }

    async fn beat(&self) -> Result<()> {
        let (mut rules, began) = (self.games.versions(), self.store.now());
        rules.push(WHOLE_STORE);
        let (is_first, last_outage) = {
            let known = self.known.read();
            (known.last_beat.is_none(), known.last_number)
        };
        // If no other engine uses the store, any gap before this one started was an outage.
        let was_down = is_first && !self.store.is_shared();
        let min_gap = if was_down { Duration::ZERO } else { self.outage_after };
        let outages = self.store.heartbeat(&rules, min_gap, last_outage).await?;

        let mut known = self.known.write();
        for outage in outages {
            known.outages.entry(outage.rules).or_default().add(outage.from, outage.to);
            known.last_number = known.last_number.max(outage.number);
        }
        (known.last_beat, known.rules) = (known.last_beat.max(Some(began)), rules);
        Ok(())
    }
}
