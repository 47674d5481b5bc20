//! Brings watchers the events that other engines write to a shared store.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use parlor_core::error::Result;
use parlor_store::{Notification, SessionKey, Store};
use tokio::sync::Notify;
use tokio::sync::broadcast::error::RecvError;

use crate::SessionId;
use crate::live::{LiveSessions, Slot};

/// Notifications can be lost, so the versions of watched sessions are also read this often.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const POLL_BATCH: usize = 2000;

pub(crate) struct ReplicaSync {
    store: Arc<dyn Store>,
    live: Arc<LiveSessions>,
    /// The sessions that have watchers here. The others catch up when they are next used.
    watched: Mutex<BTreeMap<SessionKey, SessionId>>,
}

impl ReplicaSync {
    pub(crate) fn new(store: Arc<dyn Store>, live: Arc<LiveSessions>) -> Self {
        Self { store, live, watched: Mutex::default() }
    }

    /// Keeps the session up to date for as long as it has watchers.
    pub(crate) async fn track(&self, slot: &mut Slot, id: &SessionId) -> Result<()> {
        if self.store.is_shared() {
            let key = self.live.load(slot, id).await?.key;
            self.watched.lock().entry(key).or_insert_with(|| id.clone());
        }
        Ok(())
    }

    pub(crate) async fn run(self: &Arc<Self>) -> Infallible {
        if !self.store.is_shared() {
            return std::future::pending().await;
        }
        let poll_now = Notify::new();
        tokio::select! {
            biased;
            never = self.listen(&poll_now) => never,
            never = self.poll(&poll_now) => never,
        }
    }

    async fn listen(self: &Arc<Self>, poll_now: &Notify) -> Infallible {
        let mut notifications = self.store.notifications();
        loop {
            match notifications.recv().await {
                Ok(Notification::Changed(heads)) => {
                    let watched = self.watched.lock();
                    for (key, version) in heads.iter() {
                        if let Some(id) = watched.get(key) {
                            tokio::spawn(self.clone().catch_up_to(id.clone(), *version));
                        }
                    }
                }
                // The store may now be a standby that lacks events which are in memory here.
                Ok(Notification::Missed) => {
                    self.live.cache.outdate_all();
                    self.live.logs.free_memory();
                    poll_now.notify_one();
                }
                Err(RecvError::Lagged(_)) => poll_now.notify_one(),
                Err(RecvError::Closed) => return std::future::pending().await,
            }
        }
    }

    async fn poll(self: &Arc<Self>, poll_now: &Notify) -> Infallible {
        loop {
            _ = tokio::time::timeout(POLL_INTERVAL, poll_now.notified()).await;
            let keys: Vec<SessionKey> = self.watched.lock().keys().copied().collect();
            for keys in keys.chunks(POLL_BATCH) {
                // An error is not logged here, since the heartbeat reports a store that is down.
                let Ok(heads) = self.store.heads(keys).await else { break };
                let heads: HashMap<SessionKey, u64> = heads.into_iter().collect();
                for key in keys {
                    // A session without a head was deleted, which catching up will find out.
                    self.compare_version(*key, heads.get(key).copied().unwrap_or(u64::MAX));
                }
            }
        }
    }

    /// Catches the session up if it is behind the store, or stops tracking it if it has no watchers.
    fn compare_version(self: &Arc<Self>, key: SessionKey, stored_version: u64) {
        let Some(id) = self.watched.lock().get(&key).cloned() else { return };
        let is_behind = self.live.cache.peek(&id, |slot| match slot.filter(|it| it.is_watched()) {
            Some(slot) => slot.is_behind(stored_version) || self.live.cache.is_outdated(slot),
            None => self.watched.lock().remove(&key).is_none(),
        });
        // If the session is locked, its holder may not be catching it up, so that is done here.
        if is_behind.unwrap_or(true) {
            tokio::spawn(self.clone().catch_up_to(id, stored_version));
        }
    }

    async fn catch_up_to(self: Arc<Self>, id: SessionId, version: u64) {
        let mut slot = self.live.cache.lock(&id).await;
        if slot.is_behind(version) {
            // After a failure, the next poll tries again.
            _ = self.live.catch_up(&mut slot).await;
        }
    }
}
