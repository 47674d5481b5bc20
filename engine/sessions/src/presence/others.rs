//! Reads what the other replicas have reported. A followed session is read once, and then only when
//! a report names it, or a replica comes or goes.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;

use parlor_core::error::Result;
use parlor_store::{ReplicaId, SessionKey};
use tokio::time::{sleep, timeout};

use super::{BATCH, Presence, TokenId};

/// New followers are gathered for this long after each read.
const MIN_INTERVAL: Duration = Duration::from_millis(50);
/// If there are none, the next read comes after this much longer.
const IDLE_INTERVAL: Duration = Duration::from_millis(300);

/// The number of each replica's last report.
type Replicas = BTreeMap<ReplicaId, i64>;

impl Presence {
    /// Only this task reads for followers, so an older answer never replaces a newer one.
    pub(super) async fn keep_reading(&self) -> Infallible {
        let mut known = Replicas::new();
        loop {
            if self.followed.lock().is_empty() {
                known.clear();
                self.to_read.notified().await;
            }
            // An error is not logged here, since the heartbeat reports a store that is down.
            if self.mark_changed(&mut known).await.is_ok() {
                _ = self.read_changed(&known).await;
            }
            sleep(MIN_INTERVAL).await;
            _ = timeout(IDLE_INTERVAL, self.to_read.notified()).await;
        }
    }

    async fn mark_changed(&self, known: &mut Replicas) -> Result<()> {
        let replicas = self.other_replicas().await?;
        if replicas.keys().eq(known.keys()) {
            for ((&replica, last), &known) in replicas.iter().zip(known.values()) {
                if *last != known {
                    match self.store.reported_since(replica, known).await? {
                        Some(keys) => self.followed.lock().mark_unread(keys),
                        None => self.followed.lock().mark_all_unread(),
                    }
                }
            }
        } else {
            self.followed.lock().mark_all_unread();
        }
        *known = replicas;
        Ok(())
    }

    async fn read_changed(&self, replicas: &Replicas) -> Result<()> {
        let replicas = Vec::from_iter(replicas.keys().copied());
        let unread = self.followed.lock().unread();
        for keys in unread.chunks(BATCH) {
            let mut tokens = self.tokens_on(&replicas, keys).await?;
            let mut followed = self.followed.lock();
            for key in keys {
                followed.set_elsewhere(*key, tokens.remove(key).unwrap_or_default());
            }
        }
        Ok(())
    }

    pub(super) async fn other_replicas(&self) -> Result<Replicas> {
        let replicas = self.store.replicas(self.reported_after()).await?;
        let own = *self.replica.lock();
        Ok(replicas.into_iter().filter(|&(replica, _)| Some(replica) != own).collect())
    }

    pub(super) async fn tokens_on(
        &self,
        replicas: &[ReplicaId],
        keys: &[SessionKey],
    ) -> Result<BTreeMap<SessionKey, Vec<TokenId>>> {
        let mut tokens = BTreeMap::<_, Vec<_>>::new();
        if !replicas.is_empty() {
            for (key, seats) in self.store.watched_seats(replicas, keys).await? {
                tokens.entry(key).or_default().extend(seats.as_chunks().0);
            }
        }
        Ok(tokens)
    }
}
