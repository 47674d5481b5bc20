//! Reads a session's whole log from the store, and replays it.

use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::referee::{History, SessionConfig, Table};
use parlor_core::registry::Registry;
use parlor_core::rules::Rules;
use parlor_store::{ReadOutcome, SessionKey, Store};

use super::decode_log;
use crate::access::Receipts;
use crate::session_id::not_found;

#[derive(Clone)]
pub(crate) struct LogReader {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
}

pub(crate) struct WholeLog {
    pub key: SessionKey,
    pub history: History,
    pub receipts: Receipts,
}

impl LogReader {
    pub(crate) fn new(store: Arc<dyn Store>, games: Arc<Registry>) -> Self {
        Self { store, games }
    }

    pub(crate) async fn read(&self, id: &str) -> Result<WholeLog> {
        let ReadOutcome::Log { key, commits } = self.store.read(id).await? else {
            return Err(not_found(id));
        };
        let (history, receipts) = decode_log(&commits)?;
        Ok(WholeLog { key, history, receipts })
    }

    /// The session and its game as they were at this version.
    pub(crate) async fn replay(&self, id: &str, version: u64) -> Result<Arc<Table>> {
        let history = self.read(id).await?.history;
        let rules = self.rules_of(history.config())?;
        Ok(history.replay(&rules, None, version).await?.table)
    }

    /// The build that plays this session's version of the rules.
    pub(crate) fn rules_of(&self, config: &SessionConfig) -> Result<Arc<dyn Rules>> {
        self.games.version(&config.game, config.setup.rules_version)
    }

    /// Whether no other build has replaced this one for the session.
    pub(crate) fn is_current_build(&self, rules: &Arc<dyn Rules>, config: &SessionConfig) -> bool {
        self.games.is_current(rules, config.setup.rules_version)
    }
}
