//! Writes to sessions' logs: has the referee judge a command, stores its events, and publishes them.

use std::sync::Arc;

use parlor_core::error::{Reason, Refusal, Result};
use parlor_core::referee::{
    self, Command, Context, Event, Segment, Session, ShortClocks, Table, Timeouts,
};
use parlor_core::time::Timestamp;
use parlor_store::{Append, NewSession, NewSnapshots, SessionKey, Store, WriteOutcome};

use super::{LiveSession, Slot};
use crate::Config;
use crate::access::Receipt;
use crate::bots::BotQueue;
use crate::log::LogReader;
use crate::metrics::EVENTS_STORED;
use crate::stored::{self, encode_commit, snapshot};
use crate::upgrade::check_readable;

pub(crate) struct Committer {
    store: Arc<dyn Store>,
    logs: Arc<LogReader>,
    bots: BotQueue,
    timeouts: Timeouts,
}

impl Committer {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        logs: Arc<LogReader>,
        bots: BotQueue,
        config: &Config,
    ) -> Self {
        Self { store, logs, bots, timeouts: config.timeouts() }
    }

    pub(crate) fn timeouts(&self) -> Timeouts {
        self.timeouts
    }

    /// Returns the new table, or `None` if the session in memory turned out to be stale. `now` is
    /// in the session's own time.
    pub(crate) fn commit(
        &self,
        slot: &mut Slot,
        command: Command,
        now: Timestamp,
        receipt: Option<Receipt>,
    ) -> impl Future<Output = Result<Option<Arc<Table>>>> {
        self.commit_by(slot, command, now, receipt, |append| self.store.append(append))
    }

    /// The same, with `write` in place of the store's plain `append`.
    pub(crate) async fn commit_by<F: Future<Output = parlor_store::Result<WriteOutcome>>>(
        &self,
        slot: &mut Slot,
        command: Command,
        now: Timestamp,
        receipt: Option<Receipt>,
        write: impl FnOnce(Append) -> F,
    ) -> Result<Option<Arc<Table>>> {
        let Some(live) = &slot.live else { return Ok(None) };
        let before = &live.table.session;
        let log = live.log(&self.logs);
        let (max_events, short_clocks) = (self.timeouts.max_events, ShortClocks::Protect);
        let context = Context { rules: &live.rules, log: &log, now, max_events, short_clocks };
        let events = referee::judge(&live.table, command, &context).await?;
        let Some(table) = events.last().map(|last| last.table.clone()) else { return Ok(None) };
        events.iter().try_for_each(|it| check_readable(&*self.store, &it.event))?;
        let after = &table.session;
        let append = Append {
            key: live.key,
            expected_version: before.version,
            revision: live.revision,
            head: stored::head(after),
            due: self.due_time(after),
            listing: stored::changed_listing(before, after)?,
            tags: stored::changed_tags(before, after),
            commit: encode_commit(
                after,
                after.version,
                events.iter().map(|it| &it.event),
                receipt,
            )?,
        };
        let mut guard = CommitGuard { slot, is_outcome_known: false };
        let written = write(append).await?;
        guard.is_outcome_known = true;
        if written == WriteOutcome::Conflict {
            return Ok(None);
        }
        EVENTS_STORED.inc_by(events.len() as u64);
        guard.slot.publish(events, receipt);
        self.bots.wake(after);
        if let Some(live) = &mut guard.slot.live
            && Segment::is_full_in_play(live.receipts.indexed_until(), after)
        {
            // The move is stored all the same, and the next one tries again.
            _ = Box::pin(self.add_snapshot(live)).await;
        }
        Ok(Some(table))
    }

    async fn add_snapshot(&self, live: &mut LiveSession) -> Result<()> {
        let (key, revision, session) = (live.key, live.revision, &live.table.session);
        let snapshots = vec![(snapshot::encode(&live.log_id(), &live.table)?, None)];
        let requests = live.receipts.requests_until(session.version);
        let new = NewSnapshots { key, revision, snapshots, requests, replace_all: false };
        _ = self.store.add_snapshots(new).await?;
        live.receipts.forget_until(session.version);
        Ok(())
    }

    /// What the store needs to create a session. `session` is as of the last of the events.
    pub(crate) fn encode_new<'a>(
        &self,
        session: &Session,
        mut events: impl Iterator<Item = &'a Event> + Clone,
        receipt: Option<Receipt>,
    ) -> Result<NewSession> {
        events.clone().try_for_each(|event| check_readable(&*self.store, event))?;
        // A snapshot can only follow a commit, so a long import is cut into one for each segment.
        let (mut earlier_commits, mut start) = (Vec::new(), 0);
        while let Some(end) = (start..session.version).find(|&end| Segment::is_full(start, end)) {
            let segment = events.by_ref().take((end - start) as usize);
            earlier_commits.push((end, encode_commit(session, end, segment, None)?));
            start = end;
        }
        let config = &session.config;
        Ok(NewSession {
            id: config.id.clone(),
            tenant: config.tenant.clone(),
            request: receipt.map(|receipt| receipt.id.into_array()),
            game: config.game.clone(),
            rules_version: config.setup.rules_version,
            public: config.public,
            tags: stored::tags(session),
            listing: stored::listing(session)?,
            head: stored::head(session),
            due: self.due_time(session),
            set_back: config.set_back,
            copied_from: None,
            earlier_commits,
            commit: encode_commit(session, session.version, events, receipt)?,
        })
    }

    pub(crate) async fn commit_new(
        &self,
        session: &Session,
        new: NewSession,
    ) -> Result<SessionKey> {
        let key = self.store.create(new).await?.ok_or_else(id_taken)?;
        self.note_created(session);
        Ok(key)
    }

    pub(crate) fn note_created(&self, session: &Session) {
        EVENTS_STORED.inc_by(session.version);
        self.bots.wake(session);
    }

    /// When a timer must next look at the session, in store time.
    fn due_time(&self, session: &Session) -> Option<Timestamp> {
        let due = session.due(self.timeouts).into_iter().chain(BotQueue::due_time(session)).min();
        due.map(|due| session.config.store_time(due))
    }
}

pub(crate) fn id_taken() -> Refusal {
    Reason::StoreUnavailable.because("the new session met with another change to the store")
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
