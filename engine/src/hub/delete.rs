//! Erases a session, and remembers for a while that it did.

use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::session_id::not_found;
use super::{Credentials, Hub, SessionId, list, log};
use crate::error::{Reason, Result};
use crate::referee::{Session, Status, TokenHash};
use crate::rules::Seats;
use crate::store::{Deletion, Stored, Written};

/// For this long a repeated delete succeeds, and a repeated create cannot bring the session back.
const RETRY_WINDOW: Duration = Duration::from_secs(24 * 60 * 60);
const RETENTION_BATCH: usize = 256;

/// All that stays of a deleted session: enough for a backend that has yet to hear of its end.
#[derive(Serialize, Deserialize)]
pub struct Tombstone {
    #[serde(rename = "game")]
    pub game: String,
    #[serde(rename = "version")]
    pub version: u64,
    #[serde(rename = "status")]
    pub status: Status,
    #[serde(rename = "winners")]
    pub winners: Seats,
    #[serde(rename = "scores")]
    pub scores: Vec<i32>,
    #[serde(rename = "tenant")]
    tenant: String,
    #[serde(rename = "owner")]
    owner: TokenHash,
}

impl Hub {
    pub async fn delete(&self, id: &SessionId, who: &Credentials) -> Result<Tombstone> {
        match self.erase(id, |session| who.identify(session)?.as_owner()).await {
            Err(refusal) if refusal.reason == Reason::SessionNotFound => {
                self.deleted_before(id, who).await?.ok_or(refusal)
            }
            outcome => outcome,
        }
    }

    /// Erases old tombstones, and the sessions that ended longer ago than the retention.
    pub(super) async fn erase_outdated(&self) -> Result<()> {
        let now = self.store.now();
        self.store.purge(now).await?;
        let Some(retention) = self.settings.retention else { return Ok(()) };
        let oldest_kept = now.before(retention);
        let mut stuck = 0;
        loop {
            let ids = self.store.ended_before(oldest_kept, stuck + RETENTION_BATCH).await?;
            let erasing = ids.iter().skip(stuck).map(|id| async {
                match self.erase(&SessionId::parse(id)?, |_| Ok(())).await {
                    Err(refusal) if refusal.reason != Reason::SessionNotFound => Err(refusal),
                    _ => Ok(()),
                }
            });
            let outcomes = join_all(erasing).await;
            if outcomes.len() < RETENTION_BATCH {
                return outcomes.into_iter().collect();
            }
            stuck += outcomes.iter().filter(|outcome| outcome.is_err()).count();
        }
    }

    async fn erase(
        &self,
        id: &SessionId,
        check_allowed: impl FnOnce(&Session) -> Result<()>,
    ) -> Result<Tombstone> {
        let mut slot = self.slots.lease(id).await;
        let live = self.present(&mut slot, id).await?;
        let (session, charter) = (&live.table.session, &live.table.session.charter);
        check_allowed(session)?;
        if !session.status.has_ended() {
            let why = "only a finished or aborted session can be deleted; abort it first";
            return Err(Reason::SessionNotOver.because(why));
        }
        let tombstone = Tombstone {
            game: charter.game.clone(),
            version: session.version,
            status: session.status,
            winners: session.winners,
            scores: session.players.iter().map(|player| player.score).collect(),
            tenant: charter.tenant.clone(),
            owner: charter.owner,
        };
        let deletion = Deletion {
            key: live.key,
            expected_version: session.version,
            tags: list::tags(charter),
            tombstone: log::encode(&tombstone)?,
            purge_at: self.store.now().after(RETRY_WINDOW),
        };
        match self.store.delete(deletion).await? {
            Written::Stored => Ok(tombstone),
            // An ended session changes in one way only.
            Written::Conflict => Err(not_found(id)),
        }
    }

    async fn deleted_before(&self, id: &str, who: &Credentials) -> Result<Option<Tombstone>> {
        let Stored::Deleted { tombstone } = self.store.read(id).await? else { return Ok(None) };
        let tombstone: Tombstone = log::decode(&tombstone)?;
        Ok(who.owned(&tombstone.tenant, &tombstone.owner).then_some(tombstone))
    }
}
