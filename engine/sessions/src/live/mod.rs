//! The sessions in memory, and the steps that bring one up to date before it is used.

mod cache;
mod committer;
pub(crate) mod mailbox;
mod session;

use std::sync::Arc;

pub(crate) use cache::{SessionCache, Slot};
pub(crate) use committer::Committer;
use parlor_core::error::Result;
use parlor_core::referee::{AppliedEvent, Table};
use parlor_core::time::Timestamp;
use parlor_store::Store;
pub(crate) use session::LiveSession;

use crate::access::Receipt;
use crate::heartbeat::Heartbeat;
use crate::stored::{LogReader, WholeLog, decode_commit};
use crate::{Config, Credentials, SessionId, SessionView};

/// The methods that take a [`Slot`] need the caller to hold that session's lock.
pub(crate) struct LiveSessions {
    pub cache: SessionCache,
    pub logs: LogReader,
    pub committer: Committer,
    store: Arc<dyn Store>,
    heartbeat: Arc<Heartbeat>,
}

impl LiveSessions {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        logs: LogReader,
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
        let mut slot = self.cache.lock(id).await;
        let live = self.load_for_read(&mut slot, id).await?;
        let role = credentials.role_in(&live.table.session)?;
        Ok(SessionView { table: live.viewable()?.clone(), role })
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
        if self.store.is_shared() {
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
        let session = &live.table.session;
        Ok(match live.receipts.answered_at(receipt)? {
            None => None,
            Some(version) if version == session.version => Some(live.viewable()?.clone()),
            Some(version) => Some(Box::pin(self.logs.replay(&session.config.id, version)).await?),
        })
    }

    /// Commits every timeout, expiry and refund of downtime that is due. Returns the time at which
    /// nothing more was due, or `None` if the session in memory turned out to be stale.
    pub(crate) async fn apply_timeouts(&self, slot: &mut Slot) -> Result<Option<Timestamp>> {
        let timeouts = self.committer.timeouts();
        loop {
            let Some(live) = &slot.live else { return Ok(None) };
            let (session, now) = (&live.table.session, self.store.now());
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
    }

    /// Applies the stored commits that the session in memory lacks. Returns whether it was stale.
    pub(crate) async fn catch_up(&self, slot: &mut Slot) -> Result<bool> {
        let Some(live) = &slot.live else { return Ok(false) };
        let Some(commits) = self.store.read_after(live.key, live.table.session.version).await?
        else {
            slot.clear();
            return Ok(true);
        };
        for commit in &commits {
            if apply_stored_commit(slot, commit).await.is_none() {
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
        let WholeLog { key, history, receipts } = self.logs.read(id).await?;
        let mut table = Arc::new(history.without_rules()?);
        let mut rules = self.logs.rules_of(history.config());
        if let (Ok(build), false) = (&rules, table.session.status.has_ended()) {
            match history.replay(build, None, table.session.version).await {
                Ok(last) => table = last.table,
                Err(refusal) => rules = Err(refusal),
            }
        }
        Ok(LiveSession::new(key, table, rules, receipts))
    }
}

/// Returns `None` if the commit cannot be applied without the whole log, as for a takeback.
async fn apply_stored_commit(slot: &mut Slot, commit: &[u8]) -> Option<()> {
    let live = slot.live.as_ref()?;
    let (entries, receipt) = decode_commit(commit).ok()?;
    let mut events: Vec<AppliedEvent> = Vec::new();
    for entry in entries {
        let table = Table::clone(events.last().map_or(&live.table, |last| &last.table));
        events.push(table.apply_entry(live.rules.as_ref().ok()?, entry).await.ok()?);
    }
    slot.publish(events, receipt);
    Some(())
}
