//! Live sessions: puts each one's commands in order, commits them, and tells the watchers.
//!
//! The log is the truth, and all that is held here is a cache of it.

mod access;
mod act;
mod create;
mod delete;
mod detach;
mod list;
mod live;
mod log;
mod retry;
mod session_id;
mod slots;
mod watch;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use access::Role;
pub use act::{Action, Joining};
pub use create::{SeatOrder, SessionOrder};
pub use list::{Filter, Summary};
pub use retry::RequestId;
pub use session_id::SessionId;

use crate::error::{Reason, Refusal, Result};
use crate::plugin::Registry;
use crate::referee::{Board, Table};
use crate::rules::Viewer;
use crate::store::{Store, StoreError};
use crate::time::Timestamp;
use slots::Slots;

/// The tenant of callers without an API key.
const ANONYMOUS: &str = "";

pub struct Hub {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    slots: Slots,
    stopping: AtomicBool,
}

/// A table, and who is looking at it.
pub struct Sight {
    pub table: Table,
    pub role: Role,
}

impl Hub {
    pub fn new(store: Arc<dyn Store>, games: Arc<Registry>) -> Self {
        Self { store, games, slots: Slots::default(), stopping: AtomicBool::new(false) }
    }

    pub async fn get(&self, id: &SessionId, token: &str) -> Result<Sight> {
        let mut slot = self.slots.lease(id).await;
        let live = self.load(&mut slot, id).await?;
        let role = access::identify(&live.table.session, token)?;
        Ok(Sight { table: live.viewable()?.clone(), role })
    }

    /// The board in plain text. It is empty if the game cannot draw it, since a failure here
    /// must not make a stored move look refused.
    pub async fn draw(&self, table: &Table, role: Role) -> String {
        let board = match (&table.board, &table.views) {
            (None, Some(_)) => {
                Box::pin(self.replay(&table.session.charter.id, table.session.version))
                    .await
                    .map_or(None, |table| table.board)
            }
            (board, _) => board.clone(),
        };
        let Some(Board { rules, state }) = board else { return String::new() };
        let viewer = role.seat().map_or(Viewer::Spectator, Viewer::Seat);
        rules.draw(state, viewer).await.unwrap_or_else(|error| {
            let refusal = crate::referee::rules_refusal(rules.description(), error);
            tracing::error!(session = %table.session.charter.id, "{refusal}");
            String::new()
        })
    }

    pub fn sessions_in_memory(&self) -> usize {
        self.slots.len()
    }

    /// Forgets the sessions that nobody watches or has used lately, and old tombstones.
    pub async fn tidy(&self, idle: Duration) {
        self.slots.evict_idle(idle);
        if let Err(error) = self.store.purge(Timestamp::now()).await {
            tracing::warn!("cannot purge deleted sessions: {error}");
        }
    }

    /// Ends every watch, since the server cannot stop while one is open.
    pub async fn stop_watches(&self) {
        self.stopping.store(true, Ordering::SeqCst);
        self.slots.drop_watchers().await;
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Reason::StoreUnavailable.because(format!("the store failed: {error}"))
    }
}
