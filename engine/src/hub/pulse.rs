//! The heartbeat by which the store learns when no engine could take a move.
//!
//! Each version of each game beats by itself, so missing rules are an outage like any other.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::RwLock;

use super::Hub;
use crate::error::Result;
use crate::referee::{Charter, Millis, Session};
use crate::store::{Outage, RulesId};
use crate::time::{Timestamp, milliseconds};

const BEATS_PER_GAP: u32 = 4;
const SLOWEST_BEAT: Duration = Duration::from_secs(1);
const FASTEST_BEAT: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Pulse {
    known: RwLock<Known>,
    beating: tokio::sync::Mutex<()>,
    is_failing: AtomicBool,
}

#[derive(Default)]
struct Known {
    last_beat: Option<Timestamp>,
    rules: Vec<RulesId>,
    outages: Vec<Outage>,
}

impl Known {
    /// Whether no outage of these rules can be unknown at `now`.
    fn is_complete(&self, charter: &Charter, now: Timestamp, gap: Duration) -> bool {
        self.last_beat.is_some_and(|beat| now <= beat.after(gap))
            && self.rules.iter().any(|rules| plays(rules, charter))
    }

    fn downtime(&self, session: &Session, now: Timestamp) -> Millis {
        let outages = self.outages.iter().filter(|outage| outage.to > session.updated);
        let outages = outages.filter(|outage| plays(&outage.rules, &session.charter));
        milliseconds(outages.map(|it| it.to.min(now).since(it.from.max(session.updated))).sum())
    }
}

fn plays(rules: &RulesId, charter: &Charter) -> bool {
    rules.game == charter.game && rules.version == charter.setup.rules_version
}

impl Hub {
    /// Whether the last heartbeat reached the store.
    pub fn is_healthy(&self) -> bool {
        !self.pulse.is_failing.load(Ordering::Relaxed)
    }

    pub(super) async fn keep_beating(&self) -> Infallible {
        let pause = (self.settings.outage_after / BEATS_PER_GAP).clamp(FASTEST_BEAT, SLOWEST_BEAT);
        loop {
            let turn = self.pulse.beating.lock().await;
            let outcome = self.beat().await;
            drop(turn);
            crate::metrics::store_up(outcome.is_ok());
            match (self.pulse.is_failing.swap(outcome.is_err(), Ordering::Relaxed), outcome) {
                (false, Err(refusal)) => tracing::error!("{refusal}"),
                (true, Ok(())) => tracing::info!("the store is back"),
                _ => {}
            }
            tokio::time::sleep(pause).await;
        }
    }

    /// The time, and how much of it since the session's last event no engine was there.
    pub(super) async fn time_and_downtime(&self, session: &Session) -> Result<(Timestamp, Millis)> {
        let if_known = || {
            let (now, known) = (self.store.now(), self.pulse.known.read());
            let is_complete = known.is_complete(&session.charter, now, self.settings.outage_after);
            is_complete.then(|| (now, known.downtime(session, now)))
        };
        if let Some(found) = if_known() {
            return Ok(found);
        }
        let turn = self.pulse.beating.lock().await;
        if let Some(found) = if_known() {
            return Ok(found);
        }
        // While the store is down, callers must not wait for each other's beats to fail.
        drop(turn);
        Box::pin(self.beat()).await?;
        let now = self.store.now();
        Ok((now, self.pulse.known.read().downtime(session, now)))
    }

    pub(super) fn playable_rules(&self) -> Vec<RulesId> {
        self.games.versions().into_iter().map(|(game, version)| RulesId { game, version }).collect()
    }

    async fn beat(&self) -> Result<()> {
        let (rules, began) = (self.playable_rules(), self.store.now());
        let (is_first, last_outage) = {
            let known = self.pulse.known.read();
            (known.last_beat.is_none(), known.outages.last().map_or(0, |outage| outage.number))
        };
        // An engine with the store to itself knows that nobody served before it started.
        let was_down = is_first && !self.store.is_shared();
        let gap = if was_down { Duration::ZERO } else { self.settings.outage_after };
        let mut outages = self.store.heartbeat(&rules, gap, last_outage).await?;

        let mut known = self.pulse.known.write();
        let last_outage = known.outages.last().map_or(0, |outage| outage.number);
        outages.retain(|outage| outage.number > last_outage);
        known.outages.append(&mut outages);
        (known.last_beat, known.rules) = (known.last_beat.max(Some(began)), rules);
        Ok(())
    }
}
