//! The checks that run after the last fault: each session is still as it ended, and the feed
//! reported every ending.

use std::collections::BTreeMap;

use parlor_proto::v1 as pb;

use super::{History, Rule, Violation};

/// All that is kept of a session once its history is checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    pub version: u64,
    pub status: i32,
    pub deleted: bool,
}

/// How the sessions ended, according to three sources. Each map's key is the session id.
#[derive(Clone, Default)]
pub struct FinalState {
    /// How each session ended, according to its history.
    pub endings: BTreeMap<String, Ending>,
    /// What a last read found. It has no entry for a session that was not found.
    pub found: BTreeMap<String, Ending>,
    /// The last state that the feed reported for each session.
    pub from_feed: BTreeMap<String, Ending>,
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

impl FinalState {
    pub fn violations(&self) -> Vec<Violation> {
        let mut violations = Vec::new();
        for (id, ending) in &self.endings {
            let (found, from_feed) = (self.found.get(id), self.from_feed.get(id));
            if found != (!ending.deleted).then_some(ending) {
                let rule =
                    if ending.deleted { Rule::DeletedStaysDeleted } else { Rule::AnsweredIsStored };
                violations.push(rule.violation(format!("{id} had {ending:?}, and now {found:?}")));
            }
            if from_feed != Some(ending) {
                let evidence = format!("{id} had {ending:?}, and the feed said {from_feed:?}");
                violations.push(Rule::FeedSkipsNoEnd.violation(evidence));
            }
        }
        let unknown_ids = self.from_feed.keys().filter(|id| !self.endings.contains_key(*id));
        violations
            .extend(unknown_ids.map(|id| Rule::StoredOnce.violation(format!("nobody got {id}"))));
        let refused =
            |why| Rule::FeedSkipsNoEnd.violation(format!("the feed broke off with {why}"));
        violations.extend(self.feed_refusal.as_ref().map(refused));
        violations
    }
}
