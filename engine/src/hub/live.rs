//! Brings a session from the store into memory.

use std::sync::Arc;

use super::retry::{Receipt, Receipts};
use super::session_id::not_found;
use super::slots::Slot;
use super::{Hub, log};
use crate::error::Result;
use crate::metrics::{self, Counted};
use crate::referee::{Charter, History, Table};
use crate::rules::Rules;
use crate::store::{SessionKey, Stored};

pub struct Live {
    pub key: SessionKey,
    pub table: Arc<Table>,
    /// The build that plays the session, or why there is none.
    pub rules: Result<Arc<dyn Rules>>,
    pub receipts: Receipts,
    _counted: Counted,
}

pub struct WholeLog {
    key: SessionKey,
    pub history: History,
    receipts: Receipts,
}

impl Live {
    pub fn new(
        key: SessionKey,
        table: Arc<Table>,
        rules: Result<Arc<dyn Rules>>,
        receipts: Receipts,
    ) -> Self {
        Self { key, table, rules, receipts, _counted: metrics::session_in_memory() }
    }

    /// A session without rules is read afresh each time, so it resumes when they return.
    pub fn is_worth_keeping(&self) -> bool {
        self.rules.is_ok() && !self.table.session.status.has_ended()
    }

    /// The table, unless showing it needs rules that are missing.
    pub fn viewable(&self) -> Result<&Arc<Table>> {
        match &self.rules {
            Err(missing) if !self.table.session.status.has_ended() => Err(missing.clone()),
            _ => Ok(&self.table),
        }
    }
}

impl Hub {
    /// The session as a read must show it: up to date with the store, and with the time.
    pub(super) async fn present<'a>(&self, slot: &'a mut Slot, id: &str) -> Result<&'a mut Live> {
        self.fresh(slot, id).await?;
        // Reads go on while the store takes no writes, and the timers try again.
        if self.is_healthy() && self.keep_time(slot).await == Ok(None) {
            Box::pin(self.catch_up(slot)).await?;
        }
        self.load(slot, id).await
    }

    /// The session with all that other engines have stored.
    pub(super) async fn fresh<'a>(&self, slot: &'a mut Slot, id: &str) -> Result<&'a mut Live> {
        if self.store.is_shared() {
            Box::pin(self.catch_up(slot)).await?;
        }
        self.load(slot, id).await
    }

    /// The session as this engine last knew it.
    pub(super) async fn load<'a>(&self, slot: &'a mut Slot, id: &str) -> Result<&'a mut Live> {
        if slot.live.as_ref().is_some_and(|live| !self.has_current_build(live)) {
            slot.forget();
        }
        let live = match slot.live.take() {
            Some(live) => live,
            // Boxed, so that the usual path does not carry this one's size.
            None => Box::pin(self.read_live(id)).await?,
        };
        Ok(slot.live.insert(live))
    }

    /// A session moves to a new build of its rules, so that a fix reaches it.
    fn has_current_build(&self, live: &Live) -> bool {
        let version = live.table.session.charter.setup.rules_version;
        live.rules.iter().all(|rules| self.games.is_current(rules, version))
    }

    async fn read_live(&self, id: &str) -> Result<Live> {
        let WholeLog { key, history, receipts } = self.read_log(id).await?;
        let mut table = Arc::new(history.without_rules()?);
        let mut rules = self.rules_of(history.charter());
        if let (Ok(build), false) = (&rules, table.session.status.has_ended()) {
            match history.replay(build, None, table.session.version).await {
                Ok(frame) => table = frame.table,
                Err(refusal) => rules = Err(refusal),
            }
        }
        Ok(Live::new(key, table, rules, receipts))
    }

    pub(super) async fn read_log(&self, id: &str) -> Result<WholeLog> {
        let Stored::Log { key, commits } = self.store.read(id).await? else {
            return Err(not_found(id));
        };
        let (history, receipts) = log::read_commits(&commits)?;
        Ok(WholeLog { key, history, receipts })
    }

    pub(super) fn rules_of(&self, charter: &Charter) -> Result<Arc<dyn Rules>> {
        self.games.version(&charter.game, charter.setup.rules_version)
    }

    pub(super) async fn replay(&self, id: &str, version: u64) -> Result<Arc<Table>> {
        let history = self.read_log(id).await?.history;
        let rules = self.rules_of(history.charter())?;
        Ok(history.replay(&rules, None, version).await?.table)
    }

    /// The table that a request was first answered with, if it has been carried out.
    pub(super) async fn first_answer(
        &self,
        live: &Live,
        receipt: Option<Receipt>,
    ) -> Result<Option<Arc<Table>>> {
        let session = &live.table.session;
        Ok(match live.receipts.answered_at(receipt)? {
            None => None,
            Some(version) if version == session.version => Some(live.viewable()?.clone()),
            Some(version) => Some(Box::pin(self.replay(&session.charter.id, version)).await?),
        })
    }
}
