//! Heartbeats, and the gaps between them.

use std::collections::HashMap;
use std::time::Duration;

use parlor_core::time::Timestamp;

use crate::{OUTAGE_RETENTION, Outage, RulesId};

#[derive(Default)]
pub(crate) struct Outages {
    beats: HashMap<RulesId, Timestamp>,
    recorded: Vec<Outage>,
    last_number: i64,
}

impl Outages {
    pub(crate) fn beat(&mut self, rules: &[RulesId], now: Timestamp, min_gap: Duration) {
        for rules in rules {
            let from = self.beats.insert(rules.clone(), now).unwrap_or(now);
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
        self.recorded.retain(|outage| outage.to >= now.before(OUTAGE_RETENTION));
    }
}
