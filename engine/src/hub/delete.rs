//! Erases a session, and remembers for a while that it did.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::detach::finish_anyway;
use super::session_id::not_found;
use super::{Hub, SessionId, access, list, log};
use crate::error::{Reason, Result};
use crate::referee::{Status, TokenHash};
use crate::store::{Deletion, Stored, Written};
use crate::time::Timestamp;

/// For this long a repeated delete succeeds, and a repeated create cannot bring the session back.
const RETRY_WINDOW: Duration = Duration::from_secs(24 * 60 * 60);

/// All that stays of a deleted session.
#[derive(Serialize, Deserialize)]
pub struct Tombstone {
    pub game: String,
    pub version: u64,
    pub status: Status,
    owner: TokenHash,
}

impl Hub {
    pub async fn delete(self: &Arc<Self>, id: SessionId, token: String) -> Result<Tombstone> {
        let hub = self.clone();
        finish_anyway(async move {
            match hub.erase(&id, &token).await {
                Err(refusal) if refusal.reason == Reason::SessionNotFound => {
                    hub.deleted_before(&id, &token).await?.ok_or(refusal)
                }
                outcome => outcome,
            }
        })
        .await
    }

    async fn erase(&self, id: &SessionId, token: &str) -> Result<Tombstone> {
        let mut slot = self.slots.lease(id).await;
        let live = self.load(&mut slot, id).await?;
        let (session, charter) = (&live.table.session, &live.table.session.charter);
        access::identify(session, token)?.as_owner()?;
        if !session.status.has_ended() {
            let why = "only a finished or aborted session can be deleted; abort it first";
            return Err(Reason::SessionNotOver.because(why));
        }
        let (version, status) = (session.version, session.status);
        let tombstone =
            Tombstone { game: charter.game.clone(), version, status, owner: charter.owner };
        let deletion = Deletion {
            key: live.key,
            expected_version: version,
            tags: list::tags(charter),
            tombstone: log::encode(&tombstone)?,
            purge_at: Timestamp::now().after(RETRY_WINDOW),
        };
        match self.store.delete(deletion).await? {
            Written::Stored => Ok(tombstone),
            // An ended session changes in one way only.
            Written::Conflict => Err(not_found(id)),
        }
    }

    async fn deleted_before(&self, id: &str, token: &str) -> Result<Option<Tombstone>> {
        let Stored::Deleted { tombstone } = self.store.read(id).await? else { return Ok(None) };
        let tombstone: Tombstone = log::decode(&tombstone)?;
        Ok(access::opens(&access::hash(token), Some(&tombstone.owner)).then_some(tombstone))
    }
}
