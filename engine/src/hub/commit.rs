//! Judges one command against a leased session, stores its events, and publishes them.

use std::sync::Arc;

use async_trait::async_trait;

use super::retry::Receipt;
use super::slots::Slot;
use super::{Hub, list, log};
use crate::error::Result;
use crate::metrics;
use crate::referee::{self, Command, Context, Line, Log, Table};
use crate::store::{Append, Written};
use crate::time::Timestamp;

impl Hub {
    /// Returns the new table, or `None` if the store had moved on from the one in memory.
    pub(super) async fn commit(
        &self,
        slot: &mut Slot,
        command: Command,
        now: Timestamp,
        receipt: Option<Receipt>,
    ) -> Result<Option<Arc<Table>>> {
        let Some(live) = &slot.live else { return Ok(None) };
        let before = &live.table.session;
        let log = StoredLog { hub: self, id: &before.charter.id };
        let max_events = self.settings.limits.session_events;
        let context = Context { rules: &live.rules, log: &log, now, max_events };
        let frames = referee::judge(&live.table, command, &context).await?;
        let Some(table) = frames.last().map(|frame| frame.table.clone()) else { return Ok(None) };
        let after = &table.session;
        let append = Append {
            key: live.key,
            expected_version: before.version,
            head: log::head(after),
            due: self.due(after),
            listing: list::changed_listing(before, after)?,
            commit: log::write_commit(frames.iter().map(|it| &it.event), after.updated, receipt)?,
        };

        // Until the outcome is known, only the log can tell what the session is.
        let mut doubt = Doubt { slot, is_settled: false };
        let written = self.store.append(append).await?;
        doubt.is_settled = true;
        if written == Written::Conflict {
            return Ok(None);
        }
        metrics::events_stored(frames.len());
        doubt.slot.advance(frames, receipt);
        self.bots.rouse(after);
        Ok(Some(table))
    }
}

/// Forgets the session if its commit fails or is abandoned.
struct Doubt<'a> {
    slot: &'a mut Slot,
    is_settled: bool,
}

impl Drop for Doubt<'_> {
    fn drop(&mut self) {
        if !self.is_settled {
            self.slot.forget();
        }
    }
}

struct StoredLog<'a> {
    hub: &'a Hub,
    id: &'a str,
}

#[async_trait]
impl Log for StoredLog<'_> {
    async fn line(&self, version: u64) -> Result<Line> {
        Ok(self.hub.read_log(self.id).await?.history.line_at(version))
    }
}
