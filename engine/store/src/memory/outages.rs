//! Heartbeats, and the gaps between them.

use std::collections::HashMap;
use std::time::Duration;

use parlor_core::time::Timestamp;

use crate::clock::Reading;
use crate::{MAX_PURGED_OUTAGE_MILLIS, OUTAGE_RETENTION, Outage, RulesId};

/// All its times are in store time, since no other program reads them.
#[derive(Default)]
pub(crate) struct Outages {
    beats: HashMap<RulesId, Timestamp>,
    recorded: Vec<Outage>,
    last_number: i64,
    set_back: i64,
}

impl Outages {
    pub(crate) fn read_clock(&mut self, now: Timestamp, estimate: Option<Timestamp>) -> Reading {
        let last_beat = self.beats.values().max().map(|time| Timestamp(time.0 - self.set_back));
        let reading = Reading::take(now, self.set_back, last_beat, estimate);
        self.set_back = reading.set_back;
        reading
    }

    pub(crate) fn beat(&mut self, rules: &[RulesId], now: Timestamp, min_gap: Duration) {
        for rules in rules {
            let last = self.beats.entry(rules.clone()).or_insert(now);
            let from = std::mem::replace(last, now.max(*last));
            if now.since(from) > min_gap {
                self.last_number += 1;
                let number = self.last_number;
                self.recorded.push(Outage { number, rules: rules.clone(), from, to: now });
            }
        }
    }

    pub(crate) fn after(&self, known: i64) -> Vec<Outage> {
        self.recorded.iter().filter(|outage| outage.number > known).cloned().collect()
    }

    pub(crate) fn purge(&mut self, now: Timestamp) {
        let is_long = |outage: &Outage| outage.to.0 - outage.from.0 > MAX_PURGED_OUTAGE_MILLIS;
        self.recorded.retain(|outage| is_long(outage) || outage.to >= now.before(OUTAGE_RETENTION));
    }
}
