//! Live sessions: puts each one's commands in order, commits them, and tells the watchers.
//!
//! The log is the truth, and all that is held here is a cache of it.

mod access;
mod act;
mod archive;
mod backlog;
mod bots;
mod commit;
mod create;
mod delete;
mod detach;
mod drawing;
mod feed;
mod list;
mod live;
mod log;
mod mailbox;
mod pulse;
mod quota;
mod records;
mod replicas;
mod retry;
mod session_id;
mod slots;
mod timers;
mod watch;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, watch as signal};

pub use access::{Credentials, Role, tenant_of};
pub use act::{Action, Joining};
pub use create::{Created, Holder, SeatOrder, SessionOrder};
pub use delete::Tombstone;
pub use feed::{Change, FeedStart};
pub use list::{Filter, Summary};
pub use records::ImportOrder;
pub use retry::RequestId;
pub use session_id::SessionId;
pub use watch::Watch;

use crate::error::{Reason, Refusal, Result};
use crate::plugin::Registry;
use crate::referee::{Patience, Table};
use crate::settings::Settings;
use crate::store::{Store, StoreError};
use backlog::SharedLogs;
use bots::Bots;
use pulse::Pulse;
use quota::Quotas;
use replicas::Watched;
use slots::Slots;

const TIDY_INTERVAL: Duration = Duration::from_secs(30);

pub struct Hub {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    settings: Settings,
    slots: Slots,
    bots: Bots,
    pulse: Pulse,
    quotas: Quotas,
    watched: Watched,
    shared_logs: SharedLogs,
    watcher_places: Arc<Semaphore>,
    stopping: signal::Sender<bool>,
}

/// A table, and who is looking at it.
pub struct Sight {
    pub table: Arc<Table>,
    pub role: Role,
}

impl Hub {
    pub fn new(store: Arc<dyn Store>, games: Arc<Registry>, settings: &Settings) -> Self {
        let watchers = settings.limits.watchers.min(Semaphore::MAX_PERMITS);
        Self {
            store,
            games,
            settings: settings.clone(),
            slots: Slots::new(settings.idle_sessions),
            bots: Bots::new(settings),
            pulse: Pulse::default(),
            quotas: Quotas::default(),
            watched: Watched::default(),
            shared_logs: SharedLogs::default(),
            watcher_places: Arc::new(Semaphore::new(watchers)),
            stopping: signal::Sender::new(false),
        }
    }

    /// All that the hub does unasked.
    pub async fn run(self: &Arc<Self>) -> Infallible {
        tokio::select! {
            never = self.keep_beating() => never,
            never = self.fire_timers() => never,
            never = self.run_bots() => never,
            never = self.follow_replicas() => never,
            never = self.keep_tidy() => never,
        }
    }

    pub async fn get(&self, id: &SessionId, credentials: &Credentials) -> Result<Sight> {
        let mut slot = self.slots.lease(id).await;
        let live = self.present(&mut slot, id).await?;
        let role = credentials.identify(&live.table.session)?;
        Ok(Sight { table: live.viewable()?.clone(), role })
    }

    pub fn sessions_in_memory(&self) -> usize {
        self.slots.len()
    }

    /// Ends every stream, since the server cannot stop while one is open.
    pub async fn stop_watches(&self) {
        self.stopping.send_replace(true);
        self.slots.drop_watchers().await;
    }

    /// Waits until the engine is stopping, and gives the refusal that says so.
    pub async fn stopping(&self) -> Refusal {
        _ = self.stopping.subscribe().wait_for(|&stopping| stopping).await;
        shutting_down()
    }

    fn patience(&self) -> Patience {
        let Settings { join_timeout, move_timeout, ref limits, .. } = self.settings;
        Patience { to_join: join_timeout, to_move: move_timeout, max_events: limits.session_events }
    }

    /// Forgets the sessions that nobody watches or has used lately, and erases what is too old.
    async fn keep_tidy(&self) -> Infallible {
        let (idle, retention) = (self.settings.idle_timeout, self.settings.retention);
        let soonest = retention.map_or(idle, |retention| retention.min(idle));
        loop {
            tokio::time::sleep(soonest.clamp(Duration::from_millis(10), TIDY_INTERVAL)).await;
            self.slots.evict_idle(idle);
            self.shared_logs.forget_unread();
            self.bots.hint_rates.forget_idle();
            if let Err(refusal) = self.erase_outdated().await {
                tracing::warn!("cannot erase old sessions: {refusal}");
            }
        }
    }
}

fn shutting_down() -> Refusal {
    Reason::ShuttingDown.because("the engine is stopping")
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self { cause: Some(error.0.into()), ..Reason::StoreUnavailable.because("the store failed") }
    }
}
