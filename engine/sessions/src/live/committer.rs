//! Writes to sessions' logs: has the referee judge a command, stores its events, and publishes them.

use std::sync::Arc;

use async_trait::async_trait;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{
    self, Command, Context, Event, GameSteps, Log, Session, Table, Timeouts,
};
use parlor_core::time::Timestamp;
use parlor_store::{Append, NewSession, SessionKey, Store, WriteOutcome};

use super::Slot;
use crate::Config;
use crate::access::Receipt;
use crate::bots::BotQueue;
use crate::metrics::EVENTS_STORED;
use crate::stored::{self, LogReader, encode_commit};

pub(crate) struct Committer {
    store: Arc<dyn Store>,
    logs: LogReader,
    bots: BotQueue,
    timeouts: Timeouts,
}

impl Committer {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        logs: LogReader,
        bots: BotQueue,
        config: &Config,
    ) -> Self {
        Self { store, logs, bots, timeouts: config.timeouts() }
    }

    pub(crate) fn timeouts(&self) -> Timeouts {
        self.timeouts
    }

    /// Returns the new table, or `None` if the session in memory turned out to be stale.
    pub(crate) async fn commit(
        &self,
        slot: &mut Slot,
        command: Command,
        now: Timestamp,
        receipt: Option<Receipt>,
    ) -> Result<Option<Arc<Table>>> {
        let Some(live) = &slot.live else { return Ok(None) };
        let before = &live.table.session;
        let log = StoredLog { logs: &self.logs, id: &before.config.id };
        let max_events = self.timeouts.max_events;
        let context = Context { rules: &live.rules, log: &log, now, max_events };
        let events = referee::judge(&live.table, command, &context).await?;
        let Some(table) = events.last().map(|last| last.table.clone()) else { return Ok(None) };
        let after = &table.session;
        let append = Append {
            key: live.key,
            expected_version: before.version,
            head: stored::head(after),
            due: self.due_time(after),
            listing: stored::changed_listing(before, after)?,
            commit: encode_commit(events.iter().map(|it| &it.event), after.updated, receipt)?,
        };
        let mut guard = CommitGuard { slot, is_outcome_known: false };
        let written = self.store.append(append).await?;
        guard.is_outcome_known = true;
        if written == WriteOutcome::Conflict {
            return Ok(None);
        }
        EVENTS_STORED.inc_by(events.len() as u64);
        guard.slot.publish(events, receipt);
        self.bots.wake(after);
        Ok(Some(table))
    }

    /// Stores a new session. `session` is as of the last of the events.
    pub(crate) async fn commit_new(
        &self,
        session: &Session,
        events: impl Iterator<Item = &Event>,
        receipt: Option<Receipt>,
    ) -> Result<SessionKey> {
        let config = &session.config;
        let new = NewSession {
            id: config.id.clone(),
            tenant: config.tenant.clone(),
            request: receipt.map(|receipt| receipt.id.into_array()),
            game: config.game.clone(),
            rules_version: config.setup.rules_version,
            public: config.public,
            tags: stored::tags(config),
            listing: stored::listing(session)?,
            head: stored::head(session),
            due: self.due_time(session),
            commit: encode_commit(events, session.updated, receipt)?,
        };
        let taken = || Reason::StoreUnavailable.because("the new session's id was taken");
        let key = self.store.create(new).await?.ok_or_else(taken)?;
        EVENTS_STORED.inc_by(session.version);
        self.bots.wake(session);
        Ok(key)
    }

    /// When a timer must next look at the session.
    fn due_time(&self, session: &Session) -> Option<Timestamp> {
        session.due(self.timeouts).into_iter().chain(BotQueue::due_time(session)).min()
    }
}

/// Drops the session from memory if its commit fails or is cancelled. The commit may have been
/// stored all the same, so only the log can then tell the session's state.
struct CommitGuard<'a> {
    slot: &'a mut Slot,
    is_outcome_known: bool,
}

impl Drop for CommitGuard<'_> {
    fn drop(&mut self) {
        if !self.is_outcome_known {
            self.slot.clear();
        }
    }
}

struct StoredLog<'a> {
    logs: &'a LogReader,
    id: &'a str,
}

#[async_trait]
impl Log for StoredLog<'_> {
    async fn game_steps(&self, version: u64) -> Result<GameSteps> {
        Ok(self.logs.read(self.id).await?.history.steps_at(version))
    }
}
