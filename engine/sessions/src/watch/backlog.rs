//! The events that a watcher has missed, replayed from the stored log.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parlor_core::error::Result;
use parlor_core::referee::{AppliedEvent, History, Table};
use parlor_core::rules::Rules;
use tokio::sync::Mutex;

use crate::SessionId;
use crate::stored::LogReader;

/// Locked while the log is read from the store, so that it is read once.
type SharedLog = Mutex<Weak<History>>;

/// Lets all the slow watchers of a session share one copy of its log.
pub(crate) struct Backlogs {
    logs: LogReader,
    shared: parking_lot::Mutex<HashMap<SessionId, Arc<SharedLog>>>,
}

impl Backlogs {
    pub(crate) fn new(logs: LogReader) -> Self {
        Self { logs, shared: Default::default() }
    }

    /// A backlog that holds the events up to `version`, and perhaps more.
    pub(crate) async fn open(&self, id: SessionId, version: u64) -> Result<Backlog> {
        let shared = self.shared.lock().entry(id.clone()).or_default().clone();
        let mut shared = shared.lock().await;
        let history = match shared.upgrade().filter(|it| it.entries().len() as u64 >= version) {
            Some(history) => history,
            None => Arc::new(self.logs.read(&id).await?.history),
        };
        *shared = Arc::downgrade(&history);
        Ok(Backlog { rules: self.logs.rules_of(history.config())?, history, table: None })
    }

    pub(crate) fn evict_unread(&self) {
        let has_readers = |log: &SharedLog| log.try_lock().is_ok_and(|it| it.strong_count() > 0);
        self.shared.lock().retain(|_, log| Arc::strong_count(log) > 1 || has_readers(log));
    }
}

pub(crate) struct Backlog {
    history: Arc<History>,
    rules: Arc<dyn Rules>,
    /// As of the last event that was returned, so that the replay need not start again.
    table: Option<Arc<Table>>,
}

impl Backlog {
    pub(crate) async fn event(&mut self, version: u64) -> Result<AppliedEvent> {
        // A task yields when it calls the game, and many events need no such call.
        tokio::task::coop::consume_budget().await;
        let applied = self.history.replay(&self.rules, self.table.take(), version).await?;
        self.table = Some(applied.table.clone());
        Ok(applied)
    }
}
