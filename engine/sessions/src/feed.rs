//! The change feed: tells a backend of every change among its sessions, by polling the store.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use data_encoding::BASE64URL_NOPAD;
use parlor_core::error::{Reason, Refusal, Result};
use parlor_store::{Cursor, FeedEntry, Store};

use crate::shutdown::Shutdown;
use crate::tasks::spawn_detached;
use crate::watch::{WatcherLimit, WatcherPermit};
use crate::{Caller, ListedSession, Tombstone, stored};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const BATCH: usize = 500;

pub enum FeedStart {
    /// After a cursor. An empty one is the beginning of the feed.
    After(String),
    Now,
}

pub enum Change {
    Changed(ListedSession),
    Deleted { id: String, tombstone: Tombstone },
}

pub struct Feed {
    store: Arc<dyn Store>,
    watchers: WatcherLimit,
    shutdown: Shutdown,
}

impl Feed {
    pub(crate) fn new(store: Arc<dyn Store>, watchers: WatcherLimit, shutdown: Shutdown) -> Self {
        Self { store, watchers, shutdown }
    }

    pub async fn open(&self, caller: Caller, start: FeedStart) -> Result<FeedReader> {
        let Caller::Tenant(tenant) = caller else {
            let why = "WatchSessions follows a tenant's sessions, so it needs an API key";
            return Err(Reason::ApiKeyNeeded.because(why));
        };
        let start = match start {
            FeedStart::After(text) => {
                Cursor(BASE64URL_NOPAD.decode(text.as_bytes()).map_err(|_| bad_cursor())?)
            }
            FeedStart::Now => self.store.current_cursor().await?,
        };
        let mut reader = FeedReader {
            store: self.store.clone(),
            shutdown: self.shutdown.clone(),
            tenant,
            returned: start.clone(),
            fetched: start,
            pending: VecDeque::new(),
            has_more: true,
            _permit: self.watchers.acquire()?,
        };
        reader.fetch().await?;
        Ok(reader)
    }
}

/// One caller's position in the feed.
pub struct FeedReader {
    store: Arc<dyn Store>,
    shutdown: Shutdown,
    tenant: Arc<str>,
    /// Every change up to here has been returned.
    returned: Cursor,
    /// Every change up to here has been returned, or is in `pending`.
    fetched: Cursor,
    pending: VecDeque<FeedEntry>,
    has_more: bool,
    _permit: WatcherPermit,
}

impl FeedReader {
    /// A cursor from which no change is missed that [`Self::next`] has yet to return.
    pub fn cursor(&self) -> String {
        BASE64URL_NOPAD.encode(&self.returned.0)
    }

    pub async fn next(&mut self) -> Result<Change> {
        let changed = loop {
            if let Some(changed) = self.pending.pop_front() {
                break changed;
            }
            let pause = if self.has_more { Duration::ZERO } else { POLL_INTERVAL };
            if let Ok(shutting_down) = tokio::time::timeout(pause, self.shutdown.wait()).await {
                return Err(shutting_down);
            }
            self.fetch().await?;
        };
        if self.pending.is_empty() {
            self.returned = self.fetched.clone();
        }
        Ok(match changed {
            FeedEntry::Listed(row) => Change::Changed(ListedSession::decode(&row)?),
            FeedEntry::Deleted { id, tombstone } => {
                Change::Deleted { id, tombstone: stored::decode(&tombstone)? }
            }
        })
    }

    async fn fetch(&mut self) -> Result<()> {
        let (store, tenant, after) =
            (self.store.clone(), self.tenant.clone(), self.fetched.clone());
        let changes =
            spawn_detached(async move { Ok(store.changes(&tenant, &after, BATCH).await?) });
        let changes = changes.await?.ok_or_else(bad_cursor)?;
        (self.fetched, self.has_more) = (changes.cursor, changes.more);
        self.pending = changes.sessions.into();
        if self.pending.is_empty() {
            self.returned = self.fetched.clone();
        }
        Ok(())
    }
}

fn bad_cursor() -> Refusal {
    Reason::InvalidCursor.because("the cursor is damaged, or comes from another store")
}
