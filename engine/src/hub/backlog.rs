//! The events that a watcher has missed, replayed from the log.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::Mutex;

use super::detach::apart;
use super::{Hub, SessionId};
use crate::error::Result;
use crate::referee::{Frame, History, Table};
use crate::rules::Rules;

/// The logs that watchers are reading, so that any number of slow ones hold one copy.
#[derive(Default)]
pub struct SharedLogs(parking_lot::Mutex<HashMap<SessionId, Arc<Mutex<Weak<History>>>>>);

impl SharedLogs {
    pub fn forget_unread(&self) {
        let is_read =
            |log: &Mutex<Weak<History>>| log.try_lock().is_ok_and(|it| it.strong_count() > 0);
        self.0.lock().retain(|_, log| Arc::strong_count(log) > 1 || is_read(log));
    }
}

pub struct Backlog {
    history: Arc<History>,
    rules: Arc<dyn Rules>,
    table: Option<Arc<Table>>,
}

impl Backlog {
    /// One that reaches at least to `version`.
    pub async fn read(hub: Arc<Hub>, id: SessionId, version: u64) -> Result<Self> {
        apart(async move {
            let shared = hub.shared_logs.0.lock().entry(id.clone()).or_default().clone();
            let mut shared = shared.lock().await;
            let history = match shared.upgrade().filter(|it| it.entries().len() as u64 >= version) {
                Some(history) => history,
                None => Arc::new(hub.read_log(&id).await?.history),
            };
            *shared = Arc::downgrade(&history);
            Ok(Self { rules: hub.rules_of(history.charter())?, history, table: None })
        })
        .await
    }

    pub async fn frame(&mut self, version: u64) -> Result<Frame> {
        // Many events need no call to the game, which is where a task gives way.
        tokio::task::coop::consume_budget().await;
        let frame = self.history.replay(&self.rules, self.table.take(), version).await?;
        self.table = Some(frame.table.clone());
        Ok(frame)
    }
}
