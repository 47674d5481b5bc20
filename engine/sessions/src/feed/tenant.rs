//! One tenant's part of the feed, which all its followers share.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};
use parking_lot::Mutex;
use parlor_core::error::Result;
use parlor_store::{Cursor, FeedEntry, Store};
use tokio::time::Instant;

use super::{Change, bad_cursor};
use crate::generation::Generation;
use crate::log::{LogReader, REVISION_TRUSTED_FOR};
use crate::tasks::spawn_detached;
use crate::{ListedSession, Tombstone};

const PAGE_SESSIONS: usize = 500;

pub(super) struct Page {
    pub changes: Vec<Change>,
    pub cursor: Cursor,
    pub has_more: bool,
    /// The tenant's generation before the page was read. A change that it lacks raises that.
    pub generation: u64,
    began: Instant,
}

type Reading = BoxFuture<'static, Result<Arc<Page>>>;

pub(super) struct TenantFeed {
    tenant: String,
    store: Arc<dyn Store>,
    logs: Arc<LogReader>,
    /// Rises whenever the tenant may have new changes.
    generation: Generation,
    /// The reads that are under way, by the cursor that they start from.
    reads: Mutex<HashMap<Vec<u8>, WeakShared<Reading>>>,
}

impl TenantFeed {
    pub(super) fn new(tenant: &str, store: Arc<dyn Store>, logs: Arc<LogReader>) -> Self {
        let (generation, reads) = Default::default();
        Self { tenant: tenant.into(), store, logs, generation, reads }
    }

    /// Whether the poller has yet to wake its followers for the first time.
    pub(super) fn is_new(&self) -> bool {
        self.generation.get() == 0
    }

    pub(super) fn wake_followers(&self) {
        self.generation.raise();
    }

    pub(super) async fn wait_for_change(&self, known: u64) {
        self.generation.wait_until_above(known).await;
    }

    /// Joins a read from the same cursor, if one is under way. Followers that are woken together come
    /// to the same cursor, and then stay together.
    pub(super) async fn read_shared(self: &Arc<Self>, after: &Cursor) -> Result<Arc<Page>> {
        let reading = {
            let mut reads = self.reads.lock();
            let found = reads.get(&after.0).and_then(WeakShared::upgrade);
            found.filter(|reading| !self.is_outdated(reading)).unwrap_or_else(|| {
                if reads.len() == reads.capacity() {
                    reads.retain(|_, reading| reading.upgrade().is_some());
                }
                let reading = self.read(after).shared();
                reads.extend(reading.downgrade().map(|weak| (after.0.clone(), weak)));
                reading
            })
        };
        reading.await
    }

    /// A follower that has stalled keeps its read after it has finished. Another that joined it again
    /// and again would never get a newer page, and might be shown a player who has since been erased.
    fn is_outdated(&self, reading: &Shared<Reading>) -> bool {
        let is_current = |page: &Arc<Page>| {
            page.generation == self.generation.get() && page.began.elapsed() < REVISION_TRUSTED_FOR
        };
        reading.peek().is_some_and(|page| !page.as_ref().is_ok_and(is_current))
    }

    pub(super) fn read(self: &Arc<Self>, after: &Cursor) -> Reading {
        let (feed, after) = (self.clone(), after.clone());
        spawn_detached(async move { feed.read_page(&after).await.map(Arc::new) }).boxed()
    }

    async fn read_page(&self, after: &Cursor) -> Result<Page> {
        let (generation, began) = (self.generation.get(), Instant::now());
        let page = self.store.changes(&self.tenant, after, PAGE_SESSIONS).await?;
        let page = page.ok_or_else(bad_cursor)?;
        let mut changes = Vec::with_capacity(page.sessions.len());
        for entry in page.sessions {
            changes.extend(match entry {
                FeedEntry::Listed(row) => {
                    ListedSession::read(&self.logs, &self.tenant, &row).await?.map(Change::Changed)
                }
                FeedEntry::Deleted { id, tombstone } => {
                    let tombstone = Tombstone::decode(&id, &tombstone);
                    let tombstone =
                        tombstone.inspect_err(|it| self.logs.damage.report(&id, it)).ok();
                    let own = tombstone.filter(|tombstone| tombstone.tenant == self.tenant);
                    own.map(|tombstone| Change::Deleted { id, tombstone })
                }
            });
        }
        Ok(Page { changes, cursor: page.cursor, has_more: page.more, generation, began })
    }
}
