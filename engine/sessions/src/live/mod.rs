//! The sessions in memory, and the steps that bring one up to date before it is used.

mod cache;
mod committer;
pub(crate) mod mailbox;
mod session;

use std::sync::Arc;

pub(crate) use cache::{SessionCache, Slot};
pub(crate) use committer::{Committer, id_taken};
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{AppliedEvent, Table};
use parlor_core::rules::MAX_SEATS;
use parlor_core::time::Timestamp;
use parlor_store::{Commit, Revision, SessionKey, Store};
pub(crate) use session::LiveSession;

use crate::access::Receipt;
use crate::heartbeat::Heartbeat;
use crate::log::{LogReader, SessionLog, Tail};
use crate::stored::decode_commit;
use crate::{Config, Credentials, SessionId, SessionView};

/// A session that is further behind the store than this is loaded again, which is quicker.
const MAX_COMMITS_BEHIND: usize = 256;
/// So is one that has gathered this many receipts, while other engines wrote its snapshots.
const MAX_RECEIPTS: usize = 4096;
/// Seats with empty clocks can make default moves for ever, so one call applies only so many
/// timeouts. This is enough for an outage, the end of a phase and two moves for every seat.
const MAX_TIMEOUTS_AT_ONCE: usize = 2 * MAX_SEATS + 4;

/// The methods that take a [`Slot`] need the caller to hold that session's lock.
pub(crate) struct LiveSessions {
    pub cache: SessionCache,
    pub logs: Arc<LogReader>,
    pub committer: Committer,
    store: Arc<dyn Store>,
    heartbeat: Arc<Heartbeat>,
}

impl LiveSessions {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        logs: Arc<LogReader>,
        committer: Committer,
        heartbeat: &Arc<Heartbeat>,
        config: &Config,
    ) -> Self {
        let cache = SessionCache::new(config.idle_sessions);
        Self { cache, logs, committer, store, heartbeat: heartbeat.clone() }
    }

    /// The session as it is now, for a caller who may see it.
    pub(crate) async fn view(
        &self,
        id: &SessionId,
        credentials: &Credentials,
    ) -> Result<SessionView> {
        Ok(self.view_to_copy(id, credentials).await?.0)
    }

    /// Also returns what a new session that copies its players must give as its source.
    pub(crate) async fn view_to_copy(
        &self,
        id: &SessionId,
        credentials: &Credentials,
    ) -> Result<(SessionView, (SessionKey, Revision))> {
        let mut slot = self.cache.lock(id).await;
        let live = self.load_for_read(&mut slot, id).await?;
        let role = credentials.role_in(&live.table.session)?;
        Ok((SessionView { table: live.viewable()?.clone(), role }, (live.key, live.revision)))
    }

    /// The session with all that other engines have stored, and any timeouts that are due.
    pub(crate) async fn load_for_read<'a>(
        &self,
        slot: &'a mut Slot,
        id: &str,
    ) -> Result<&'a mut LiveSession> {
        self.load_latest(slot, id).await?;
        // Reads must work while the store takes no writes. The timers then apply the timeouts later.
        if self.heartbeat.is_healthy() && self.apply_timeouts(slot).await == Ok(None) {
            Box::pin(self.catch_up(slot)).await?;
        }
        self.load(slot, id).await
    }

    /// The session with all that other engines have stored.
    pub(crate) async fn load_latest<'a>(
        &self,
        slot: &'a mut Slot,
        id: &str,
    ) -> Result<&'a mut LiveSession> {
        // An operator's command may have deleted an ended session, whatever the store.
        let has_ended = slot.live.as_ref().is_some_and(|it| it.table.session.status.has_ended());
        if self.store.is_shared() || has_ended {
            Box::pin(self.catch_up(slot)).await?;
        }
        self.load(slot, id).await
    }

    /// The session as this engine last knew it, or from the store if it is not in memory.
    pub(crate) async fn load<'a>(
        &self,
        slot: &'a mut Slot,
        id: &str,
    ) -> Result<&'a mut LiveSession> {
        // A session is replayed on a new build of its rules, so that a bug fix reaches it.
        if slot.live.as_ref().is_some_and(|live| !self.has_current_build(live)) {
            slot.clear();
        }
        let live = match slot.live.take() {
            Some(live) => live,
            // Rare steps are boxed, here and elsewhere, to keep the future of a move small.
            None => Box::pin(self.read_from_store(id)).await?,
        };
        Ok(slot.live.insert(live))
    }

    /// If the request was carried out before, the table that it was answered with.
    pub(crate) async fn earlier_answer(
        &self,
        live: &LiveSession,
        receipt: Option<Receipt>,
    ) -> Result<Option<Arc<Table>>> {
        let (session, Some(receipt)) = (&live.table.session, receipt) else { return Ok(None) };
        let mut version = live.receipts.answered_at(receipt)?;
        if version.is_none() && live.receipts.may_be_indexed(receipt) {
            version = Box::pin(self.logs.answered_at(&live.log_id(), receipt)).await?;
        }
        Ok(match version {
            Some(version) if version == session.version => Some(live.viewable()?.clone()),
            Some(version) if version < session.version => Some(
                Box::pin(async { live.log(&self.logs).replay(None, version).await }).await?.table,
            ),
            // A later version is another engine's, and will be found once this one has caught up.
            _ => None,
        })
    }

    /// Commits every timeout, expiry and refund of downtime that is due. Returns the session's time
    /// at which nothing more was due, or `None` if the session in memory turned out to be stale.
    ///
    /// If there are too many, it leaves the rest to the timers and returns the time of the last.
    pub(crate) async fn apply_timeouts(&self, slot: &mut Slot) -> Result<Option<Timestamp>> {
        let timeouts = self.committer.timeouts();
        for _ in 0..MAX_TIMEOUTS_AT_ONCE {
            let Some(live) = &slot.live else { return Ok(None) };
            let session = &live.table.session;
            let now = session.config.local_time(self.store.now());
            let is_due = || session.due(timeouts).is_some_and(|due| due <= now);
            if live.rules.is_err() || !session.has_running_clock() && !is_due() {
                return Ok(Some(now));
            }
            let (now, downtime) = self.heartbeat.now_and_downtime(session).await?;
            let Some(command) = session.overdue(now, downtime, timeouts) else {
                return Ok(Some(now));
            };
            if Box::pin(self.committer.commit(slot, command, now, None)).await?.is_none() {
                return Ok(None);
            }
        }
        Ok(slot.live.as_ref().map(|live| live.table.session.updated))
    }

    /// Applies the stored commits that the session in memory lacks. Returns whether it was stale.
    pub(crate) async fn catch_up(&self, slot: &mut Slot) -> Result<bool> {
        let Some(live) = &slot.live else { return Ok(false) };
        let (revision, version) = (Some(live.revision), live.table.session.version);
        let Some(commits) =
            self.store.read_after(live.key, revision, version, MAX_COMMITS_BEHIND).await?
        else {
            slot.clear();
            return Ok(true);
        };
        for commit in &commits {
            if self.apply_stored_commit(slot, commit).await.is_none() {
                slot.clear();
                break;
            }
        }
        Ok(!commits.is_empty())
    }

    fn has_current_build(&self, live: &LiveSession) -> bool {
        live.rules.iter().all(|rules| self.logs.is_current_build(rules, &live.table.session.config))
    }

    async fn read_from_store(&self, id: &str) -> Result<LiveSession> {
        let Tail { key, revision, table, segment, receipts } = self.logs.tail(id).await?;
        let mut table = Arc::new(table);
        let mut rules = self.logs.rules_of(&table.session.config);
        if rules.is_ok() && !table.session.status.has_ended() {
            let log =
                SessionLog::new(&self.logs, key, revision, &table.session.config, rules.clone());
            match log.with_segment(segment).replay(None, table.session.version).await {
                Ok(last) => table = last.table,
                Err(refusal) if refusal.reason == Reason::RulesUnavailable => rules = Err(refusal),
                Err(refusal) => return Err(refusal),
            }
        }
        Ok(LiveSession::new(key, table, rules, receipts).at_revision(revision))
    }

    /// Returns `None` if the session must be loaded again, which reports any damage.
    async fn apply_stored_commit(&self, slot: &mut Slot, commit: &Commit) -> Option<()> {
        let live = slot.live.as_ref().filter(|live| live.receipts.len() < MAX_RECEIPTS)?;
        let (session, log) = (&live.table.session, live.log(&self.logs));
        let decoded = decode_commit(&live.log_id(), session.version, commit);
        let (entries, receipt) = decoded.ok()?;
        let mut events: Vec<AppliedEvent> = Vec::new();
        for entry in entries {
            let table = Table::clone(events.last().map_or(&live.table, |last| &last.table));
            events.push(table.apply_entry(live.rules.as_ref().ok()?, entry, &log).await.ok()?);
        }
        slot.publish(events, receipt);
        Some(())
    }
}
