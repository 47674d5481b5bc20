//! The change feed: tells a backend of every change among its sessions.
//!
//! One task polls the store for all followers. When it finds that a tenant has changes, those of the
//! tenant's followers that are at the same place share one read of the next page.

mod changes;
mod poller;
mod tenant;

use std::convert::Infallible;
use std::sync::Arc;

use data_encoding::BASE64URL_NOPAD;
use parlor_core::error::{Reason, Refusal, Result};
use parlor_store::{Cursor, Store};
use poller::Poller;
use tenant::{Page, TenantFeed};

use crate::log::LogReader;
use crate::shutdown::Shutdown;
use crate::watch::{WatcherLimit, WatcherPermit};
use crate::{Caller, ListedSession, Role, Tombstone};

pub enum FeedStart {
    /// After a cursor. An empty one is the beginning of the feed.
    After(String),
    Now,
}

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "nearly every change is the large one")]
pub enum Change {
    Changed(ListedSession),
    Deleted { id: String, tombstone: Tombstone },
}

pub struct Feed {
    store: Arc<dyn Store>,
    poller: Poller,
    watchers: WatcherLimit,
    shutdown: Shutdown,
}

impl Feed {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        logs: Arc<LogReader>,
        watchers: WatcherLimit,
        shutdown: Shutdown,
    ) -> Self {
        Self { poller: Poller::new(store.clone(), logs), store, watchers, shutdown }
    }

    pub(crate) async fn run(&self) -> Infallible {
        self.poller.run().await
    }

    pub async fn open(&self, caller: Caller, start: FeedStart) -> Result<FeedReader> {
        let Caller::Tenant(tenant) = caller else {
            let why = "the feed follows a tenant's sessions, so it needs an API key";
            return Err(Reason::ApiKeyNeeded.because(why));
        };
        let _permit = self.watchers.acquire(&tenant, Role::Owner)?;
        let cursor = match start {
            FeedStart::After(text) => {
                Cursor(BASE64URL_NOPAD.decode(text.as_bytes()).map_err(|_| bad_cursor())?)
            }
            FeedStart::Now => self.store.current_cursor().await?,
        };
        let feed = self.poller.follow(&tenant);
        // The first page is not shared, so that it shows all that the caller may already know.
        let page = feed.read(&cursor).await?;
        let shutdown = self.shutdown.clone();
        let mut reader = FeedReader { feed, shutdown, cursor, next: Next::Read, _permit };
        reader.go_to(page, 0);
        Ok(reader)
    }
}

/// One caller's position in the feed.
pub struct FeedReader {
    feed: Arc<TenantFeed>,
    shutdown: Shutdown,
    /// Every change up to here has been returned.
    cursor: Cursor,
    next: Next,
    _permit: WatcherPermit,
}

enum Next {
    /// Return the page's change with this index.
    Return(Arc<Page>, usize),
    Read,
    /// Wait until the tenant's generation is above this one, and then read.
    Wait(u64),
}

impl FeedReader {
    /// A cursor from which no change is missed that [`Self::next`] has yet to return.
    pub fn cursor(&self) -> String {
        BASE64URL_NOPAD.encode(&self.cursor.0)
    }

    pub async fn next(&mut self) -> Result<Change> {
        loop {
            if let Next::Return(page, index) = &self.next {
                let change = page.changes[*index].clone();
                self.go_to(page.clone(), index + 1);
                return Ok(change);
            }
            self.advance().await?;
        }
    }

    /// Waits or reads, whichever comes next. If this is cancelled, no change is lost.
    async fn advance(&mut self) -> Result<()> {
        match self.next {
            Next::Return(..) => {}
            Next::Wait(generation) => {
                tokio::select! {
                    biased;
                    shutting_down = self.shutdown.wait() => return Err(shutting_down),
                    () = self.feed.wait_for_change(generation) => self.next = Next::Read,
                }
            }
            Next::Read if self.shutdown.has_begun() => return Err(self.shutdown.wait().await),
            Next::Read => self.go_to(self.feed.read_shared(&self.cursor).await?, 0),
        }
        Ok(())
    }

    fn go_to(&mut self, page: Arc<Page>, index: usize) {
        self.next = if index < page.changes.len() {
            Next::Return(page, index)
        } else {
            self.cursor = page.cursor.clone();
            if page.has_more { Next::Read } else { Next::Wait(page.generation) }
        };
    }
}

fn bad_cursor() -> Refusal {
    Reason::InvalidCursor.because("the cursor is damaged, or comes from another store")
}
