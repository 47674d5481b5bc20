//! Tells a watcher that is catching up that a player has been erased from its log. Such a watcher may
//! take hours, and uses no session in memory that would find out.

use std::sync::Arc;
use std::time::Duration;

use parlor_core::error::Result;
use tokio::time::Instant;

use super::LogReader;
use super::cache::LogKey;
use crate::tasks::spawn_detached;

/// The store is asked about a log at most this often. So an erasure waits this long before it answers.
pub(crate) const REVISION_TRUSTED_FOR: Duration = Duration::from_millis(100);

impl LogReader {
    pub(crate) async fn is_rewritten(self: &Arc<Self>, log: LogKey) -> Result<bool> {
        if self.is_confirmed(log) {
            return Ok(false);
        }
        let logs = self.clone();
        spawn_detached(async move { logs.ask_store(log).await }).await
    }

    fn is_confirmed(&self, log: LogKey) -> bool {
        let confirmed = self.cache.confirmed.lock();
        confirmed.get(&log).is_some_and(|asked| asked.elapsed() < REVISION_TRUSTED_FOR)
    }

    async fn ask_store(&self, log @ (key, revision): LogKey) -> Result<bool> {
        let (lock, began) = (self.cache.lock_of(log), Instant::now());
        let _asking = lock.lock().await;
        // Another watcher may have asked meanwhile.
        let confirmed = self.cache.confirmed.lock().get(&log).copied();
        if confirmed.is_some_and(|asked| asked + REVISION_TRUSTED_FOR > began) {
            return Ok(false);
        }
        let asked = Instant::now();
        let is_gone = self.store.read_after(key, Some(revision), u64::MAX, 0).await?.is_none();
        if !is_gone {
            self.cache.confirmed.lock().insert(log, asked);
        }
        Ok(is_gone)
    }
}
