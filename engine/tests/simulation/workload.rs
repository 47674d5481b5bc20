//! Counts the engines' calls to the store, to catch work that has no end.

use std::collections::HashMap;
use std::time::Duration;

use parlor_store::SessionKey;

use crate::checker::{Rule, Violation};

const MAX_CALLS_AT_ONE_INSTANT: u64 = 5000;
/// Only bots write a lot unasked, and this is more than any session of theirs needs.
const MAX_UNASKED_WRITES: u64 = 2000;

#[derive(Default)]
pub struct Workload {
    pub calls: u64,
    /// Leaves out heartbeats, and the periodic purge of old tombstones.
    pub writes: u64,
    instant: Duration,
    calls_at_instant: u64,
    keys: HashMap<String, SessionKey>,
    /// Each session's writes since a client last called about it.
    unasked: HashMap<SessionKey, u64>,
}

impl Workload {
    pub fn note_session(&mut self, id: String, key: SessionKey) {
        self.keys.insert(id, key);
    }

    pub fn note_client_call(&mut self, id: &str) {
        self.keys.get(id).and_then(|key| self.unasked.remove(key));
    }

    pub fn note_call(&mut self, name: &str, now: Duration) -> Result<(), Violation> {
        if self.instant != now {
            (self.instant, self.calls_at_instant) = (now, 0);
        }
        self.calls += 1;
        self.calls_at_instant += 1;
        if self.calls_at_instant > MAX_CALLS_AT_ONE_INSTANT {
            let evidence = format!("the store is called without end, last for {name}");
            return Err(Rule::GoesQuiet.violation(evidence));
        }
        Ok(())
    }

    pub fn note_write(&mut self, name: &str, key: SessionKey) -> Result<(), Violation> {
        self.writes += 1;
        let unasked = self.unasked.entry(key).or_default();
        *unasked += 1;
        if *unasked > MAX_UNASKED_WRITES {
            let evidence = format!("{key:?} had {unasked} writes with no caller, last for {name}");
            return Err(Rule::GoesQuiet.violation(evidence));
        }
        Ok(())
    }
}
