//! Keeps up with what other engines write to a shared store.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::sync::broadcast::error::RecvError;

use super::slots::Slot;
use super::{Hub, SessionId, log};
use crate::error::Result;
use crate::referee::{Frame, Table};
use crate::store::{Hint, SessionKey};

/// Hints can be lost, so the heads of watched sessions are also read this often.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const POLL_BATCH: usize = 2000;

/// The sessions that have watchers here. The others can wait until they are next used.
#[derive(Default)]
pub struct Watched(Mutex<HashMap<SessionKey, SessionId>>);

impl Watched {
    /// Only under the session's lease.
    pub fn add(&self, key: SessionKey, id: &SessionId) {
        self.0.lock().entry(key).or_insert_with(|| id.clone());
    }
}

impl Hub {
    /// Takes on the commits that the session in memory lacks, and says whether there were any.
    pub(super) async fn catch_up(&self, slot: &mut Slot) -> Result<bool> {
        let Some(live) = &slot.live else { return Ok(false) };
        let Some(commits) = self.store.read_after(live.key, live.table.session.version).await?
        else {
            slot.forget();
            return Ok(true);
        };
        for commit in &commits {
            if self.follow(slot, commit).await.is_none() {
                slot.forget();
                break;
            }
        }
        Ok(!commits.is_empty())
    }

    /// `None` if that takes reading the whole log.
    async fn follow(&self, slot: &mut Slot, commit: &[u8]) -> Option<()> {
        let live = slot.live.as_ref()?;
        let (entries, receipt) = log::read_commit(commit).ok()?;
        let mut frames: Vec<Frame> = Vec::new();
        for entry in entries {
            let table = Table::clone(frames.last().map_or(&live.table, |frame| &frame.table));
            frames.push(table.follow(live.rules.as_ref().ok()?, entry).await.ok()?);
        }
        slot.advance(frames, receipt);
        Some(())
    }

    pub(super) async fn follow_replicas(self: &Arc<Self>) -> Infallible {
        if !self.store.is_shared() {
            return std::future::pending().await;
        }
        let missed = Notify::new();
        tokio::select! {
            never = self.heed_hints(&missed) => never,
            never = self.poll_heads(&missed) => never,
        }
    }

    async fn heed_hints(self: &Arc<Self>, missed: &Notify) -> Infallible {
        let mut hints = self.store.hints();
        loop {
            match hints.recv().await {
                Ok(Hint::Changed(heads)) => {
                    let watched = self.watched.0.lock();
                    for (key, version) in heads.iter() {
                        if let Some(id) = watched.get(key) {
                            tokio::spawn(self.clone().reach(id.clone(), *version));
                        }
                    }
                }
                Ok(Hint::Missed) | Err(RecvError::Lagged(_)) => missed.notify_one(),
                Err(RecvError::Closed) => return std::future::pending().await,
            }
        }
    }

    async fn poll_heads(self: &Arc<Self>, missed: &Notify) -> Infallible {
        loop {
            _ = tokio::time::timeout(POLL_INTERVAL, missed.notified()).await;
            let keys: Vec<SessionKey> = self.watched.0.lock().keys().copied().collect();
            for keys in keys.chunks(POLL_BATCH) {
                // The heartbeat reports a store that is down.
                let Ok(heads) = self.store.heads(keys).await else { break };
                let heads: HashMap<SessionKey, u64> = heads.into_iter().collect();
                for key in keys {
                    // A session without a head was deleted, which catching up finds out.
                    self.compare(*key, heads.get(key).copied().unwrap_or(u64::MAX));
                }
            }
        }
    }

    fn compare(self: &Arc<Self>, key: SessionKey, head: u64) {
        let Some(id) = self.watched.0.lock().get(&key).cloned() else { return };
        let is_behind = self.slots.peek(&id, |slot| match slot.filter(|it| it.is_watched()) {
            Some(slot) => slot.is_behind(head),
            None => self.watched.0.lock().remove(&key).is_none(),
        });
        // A busy session may be busy with something that does not catch it up.
        if is_behind.unwrap_or(true) {
            tokio::spawn(self.clone().reach(id, head));
        }
    }

    async fn reach(self: Arc<Self>, id: SessionId, version: u64) {
        let mut slot = self.slots.lease(&id).await;
        if slot.is_behind(version) {
            // After a failure, the next poll tries again.
            _ = self.catch_up(&mut slot).await;
        }
    }
}
