//! The rules that can be judged only after the last fault: sessions stayed as they ended, and the
//! feed told of them all.

use std::collections::HashMap;

use super::{History, Rule, Violation};
use crate::support::pb;

/// All that is kept of a session once its history is checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    pub version: u64,
    pub status: i32,
    pub deleted: bool,
}

/// Each map is by session id.
#[derive(Clone, Default)]
pub struct Aftermath {
    pub endings: HashMap<String, Ending>,
    /// What a last read found. It has no entry for a session that was not found.
    pub found: HashMap<String, Ending>,
    /// The feed's last word.
    pub told: HashMap<String, Ending>,
    pub feed_refusal: Option<String>,
}

impl Ending {
    pub fn of(session: &pb::Session) -> Self {
        Self { version: session.version, status: session.status, deleted: false }
    }
}

impl History {
    pub fn ending(&self) -> Option<(String, Ending)> {
        let last = self.log.last()?.session.as_ref()?;
        let deleted = self.deletes().next().is_some();
        Some((last.id.clone(), Ending { deleted, ..Ending::of(last) }))
    }
}

impl Aftermath {
    pub fn violations(&self) -> Vec<Violation> {
        let mut violations = Vec::new();
        for (id, ending) in &self.endings {
            let (found, told) = (self.found.get(id), self.told.get(id));
            if found != (!ending.deleted).then_some(ending) {
                let rule =
                    if ending.deleted { Rule::DeletedStaysDeleted } else { Rule::AnsweredIsStored };
                violations.push(rule.broken(format!("{id} had {ending:?}, and now {found:?}")));
            }
            if told != Some(ending) {
                let evidence = format!("{id} had {ending:?}, and the feed said {told:?}");
                violations.push(Rule::FeedSkipsNoEnd.broken(evidence));
            }
        }
        let strangers = self.told.keys().filter(|id| !self.endings.contains_key(*id));
        violations.extend(strangers.map(|id| Rule::StoredOnce.broken(format!("nobody got {id}"))));
        let refused = |why| Rule::FeedSkipsNoEnd.broken(format!("the feed broke off with {why}"));
        violations.extend(self.feed_refusal.as_ref().map(refused));
        violations
    }
}
