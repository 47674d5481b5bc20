//! Deletes sessions, at their owner's request or when their retention ends.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::Session;
use parlor_store::{Deletion, ReadOutcome, Store, WriteOutcome};

use crate::live::LiveSessions;
use crate::session_id::not_found;
use crate::{Credentials, SessionId, Tombstone, stored};

/// For this long a repeated delete succeeds, and a repeated create cannot bring the session back.
const TOMBSTONE_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const RETENTION_BATCH: usize = 256;

pub struct Deleter {
    store: Arc<dyn Store>,
    live: Arc<LiveSessions>,
    retention: Option<Duration>,
}

impl Deleter {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        live: Arc<LiveSessions>,
        retention: Option<Duration>,
    ) -> Self {
        Self { store, live, retention }
    }

    pub async fn delete(&self, id: &SessionId, credentials: &Credentials) -> Result<Tombstone> {
        match self.delete_if(id, |session| credentials.role_in(session)?.require_owner()).await {
            Err(refusal) if refusal.reason == Reason::SessionNotFound => {
                self.deleted_before(id, credentials).await?.ok_or(refusal)
            }
            outcome => outcome,
        }
    }

    /// Removes old tombstones, and deletes the sessions that ended longer ago than the retention.
    pub(crate) async fn delete_expired(&self) -> Result<()> {
        let now = self.store.now();
        self.store.purge(now).await?;
        let Some(retention) = self.retention else { return Ok(()) };
        let oldest_kept = now.before(retention);
        // Sessions that could not be deleted stay at the front of the list, and are skipped.
        let mut failed = 0;
        loop {
            let ids = self.store.ended_before(oldest_kept, failed + RETENTION_BATCH).await?;
            let deletions = ids.iter().skip(failed).map(|id| async {
                match self.delete_if(&SessionId::parse(id)?, |_| Ok(())).await {
                    Err(refusal) if refusal.reason != Reason::SessionNotFound => Err(refusal),
                    _ => Ok(()),
                }
            });
            let outcomes = join_all(deletions).await;
            if outcomes.len() < RETENTION_BATCH {
                return outcomes.into_iter().collect();
            }
            failed += outcomes.iter().filter(|outcome| outcome.is_err()).count();
        }
    }

    async fn delete_if(
        &self,
        id: &SessionId,
        check_allowed: impl FnOnce(&Session) -> Result<()>,
    ) -> Result<Tombstone> {
        let mut slot = self.live.cache.lock(id).await;
        let live = self.live.load_for_read(&mut slot, id).await?;
        let session = &live.table.session;
        check_allowed(session)?;
        if !session.status.has_ended() {
            let why = "only a finished or aborted session can be deleted; abort it first";
            return Err(Reason::SessionNotOver.because(why));
        }
        let tombstone = Tombstone::of(session);
        let deletion = Deletion {
            key: live.key,
            expected_version: session.version,
            tags: stored::tags(&session.config),
            tombstone: stored::encode(&tombstone)?,
            purge_at: self.store.now().after(TOMBSTONE_LIFETIME),
        };
        match self.store.delete(deletion).await? {
            WriteOutcome::Stored => Ok(tombstone),
            // An ended session gets no more events, so someone else must have deleted it.
            WriteOutcome::Conflict => Err(not_found(id)),
        }
    }

    async fn deleted_before(&self, id: &str, who: &Credentials) -> Result<Option<Tombstone>> {
        let ReadOutcome::Deleted { tombstone } = self.store.read(id).await? else {
            return Ok(None);
        };
        let tombstone: Tombstone = stored::decode(&tombstone)?;
        Ok(who.is_owner(&tombstone.tenant, &tombstone.owner).then_some(tombstone))
    }
}
