//! Heartbeats, and the gaps between them.

use std::collections::HashMap;
use std::time::Duration;

use parlor_core::time::Timestamp;

use crate::{OUTAGES_KEPT, Outage, RulesId};

#[derive(Default)]
pub struct Outages {
    beats: HashMap<RulesId, Timestamp>,
    kept: Vec<Outage>,
    last_number: i64,
}

impl Outages {
    pub fn beat(&mut self, rules: &[RulesId], now: Timestamp, min_gap: Duration) {
        for rules in rules {
            let from = self.beats.insert(rules.clone(), now).unwrap_or(now);
            if now.since(from) > min_gap {
                self.last_number += 1;
                let number = self.last_number;
                self.kept.push(Outage { number, rules: rules.clone(), from, to: now });
            }
        }
    }

    pub fn after(&self, known: i64) -> Vec<Outage> {
        self.kept.iter().filter(|outage| outage.number > known).cloned().collect()
    }

    pub fn purge(&mut self, now: Timestamp) {
        self.kept.retain(|outage| outage.to >= now.before(OUTAGES_KEPT));
    }
}
