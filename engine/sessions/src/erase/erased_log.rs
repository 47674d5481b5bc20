//! A session's log with one player erased from it, ready to be stored.

use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::referee::{Segment, Session, Table};
use parlor_store::{Commit, Rewrite};

use super::events;
use crate::access::Receipt;
use crate::stored::{self, LogId, decode_commit, player_tag, rewrite_commit};

pub(super) struct ErasedLog {
    pub id: LogId,
    /// Only those that have changed.
    commits: Vec<Commit>,
    /// After the last event.
    table: Arc<Table>,
}

impl ErasedLog {
    /// `stored` is the whole log.
    pub(super) fn new(id: LogId, stored: Vec<Commit>, player_id: &str) -> Result<Self> {
        let (mut log, mut decoded) = (Segment::default(), Vec::new());
        for commit in stored {
            let (entries, receipt) = decode_commit(&id, log.end(), &commit)?;
            let start = log.entries.len();
            if entries.iter().any(|(_, event)| events::has_names(event)) {
                decoded.push((start..start + entries.len(), receipt, commit));
            }
            log.entries.extend(entries);
        }
        let changed = events::erase(&mut log.entries, player_id);
        let mut commits = Vec::new();
        for (range, receipt, commit) in decoded {
            if changed.iter().any(|index| range.contains(index)) {
                let receipt = receipt.map(Receipt::without_fingerprint);
                commits.push(rewrite_commit(&id, commit, &log.entries[range], receipt)?);
            }
        }
        Ok(Self { id, commits, table: Arc::new(log.without_rules()?) })
    }

    /// Adds the commits that were stored since. Returns `None` if they may name the player, and so the
    /// whole log must be gone through again.
    pub(super) fn followed_by(self, newer: &[Commit]) -> Result<Option<Self>> {
        let mut segment = Segment { base: Some(self.table), entries: Vec::new() };
        for commit in newer {
            segment.entries.extend(decode_commit(&self.id, segment.end(), commit)?.0);
        }
        if segment.entries.iter().any(|(_, event)| events::has_names(event)) {
            return Ok(None);
        }
        Ok(Some(Self { table: Arc::new(segment.without_rules()?), ..self }))
    }

    pub(super) fn session(&self) -> &Session {
        &self.table.session
    }

    pub(super) fn rewrite(&self, player_id: &str) -> Result<Rewrite> {
        Ok(Rewrite {
            key: self.id.key,
            expected_version: self.session().version,
            revision: self.id.revision,
            commits: self.commits.clone(),
            summary: stored::listing(self.session())?.summary,
            tag: player_tag(player_id),
        })
    }
}
