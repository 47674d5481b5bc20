//! The one task that asks the store which of the followed tenants have changes.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use parlor_store::{Cursor, Store};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use super::tenant::TenantFeed;
use crate::log::LogReader;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Every follower reads this often, in case the store was replaced between two polls.
const WAKE_ALL_INTERVAL: Duration = Duration::from_secs(30);

pub(super) struct Poller {
    store: Arc<dyn Store>,
    logs: Arc<LogReader>,
    followed: Mutex<BTreeMap<String, Weak<TenantFeed>>>,
    first_follower: Notify,
}

impl Poller {
    pub(super) fn new(store: Arc<dyn Store>, logs: Arc<LogReader>) -> Self {
        Self { store, logs, followed: Mutex::default(), first_follower: Notify::new() }
    }

    /// The tenant is polled for as long as this is kept.
    pub(super) fn follow(&self, tenant: &str) -> Arc<TenantFeed> {
        let mut followed = self.followed.lock();
        followed.get(tenant).and_then(Weak::upgrade).unwrap_or_else(|| {
            let feed = Arc::new(TenantFeed::new(tenant, self.store.clone(), self.logs.clone()));
            followed.insert(tenant.into(), Arc::downgrade(&feed));
            self.first_follower.notify_one();
            feed
        })
    }

    pub(super) async fn run(&self) -> Infallible {
        let (mut cursor, mut woke_all) = (None, Instant::now());
        loop {
            let (tenants, feeds) = self.followed();
            if tenants.is_empty() {
                cursor = None;
                self.first_follower.notified().await;
                continue;
            }
            let changed = self.poll(&tenants, &mut cursor).await;
            let changed = changed.filter(|_| woke_all.elapsed() < WAKE_ALL_INTERVAL);
            if changed.is_none() {
                woke_all = Instant::now();
            }
            for (tenant, feed) in tenants.iter().zip(feeds) {
                // A new follower's first page may be older than the polls that left its tenant out.
                if feed.is_new() || changed.as_ref().is_none_or(|changed| changed.contains(tenant))
                {
                    feed.wake_followers();
                }
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    fn followed(&self) -> (Vec<String>, Vec<Arc<TenantFeed>>) {
        let mut followed = self.followed.lock();
        followed.retain(|_, feed| feed.strong_count() > 0);
        followed.iter().filter_map(|(tenant, feed)| Some((tenant.clone(), feed.upgrade()?))).unzip()
    }

    /// The tenants with changes since the last poll, or `None` if it cannot tell. Then all followers
    /// must read, which also tells them if the store is down.
    async fn poll(&self, tenants: &[String], cursor: &mut Option<Cursor>) -> Option<Vec<String>> {
        let Some(after) = cursor.take() else {
            *cursor = self.store.current_cursor().await.ok();
            return None;
        };
        let changed = self.store.changed_tenants(tenants, &after).await.ok()??;
        *cursor = Some(changed.cursor);
        Some(changed.tenants)
    }
}
