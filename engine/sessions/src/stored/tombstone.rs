//! What stays of a deleted session.

use parlor_core::error::Result;
use parlor_core::referee::{Session, Status, TokenHash};
use parlor_core::rules::Seats;
use serde::{Deserialize, Serialize};

use super::{Checksum, decode, encode};

/// All that stays of a deleted session: enough to tell a backend how it ended.
#[derive(Clone, Serialize, Deserialize)]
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
    pub(crate) tenant: String,
    #[serde(rename = "owner")]
    pub(crate) owner: TokenHash,
}

impl Tombstone {
    pub(crate) fn of(session: &Session) -> Self {
        Self {
            game: session.config.game.clone(),
            version: session.version,
            status: session.status,
            winners: session.winners,
            scores: session.players.iter().map(|player| player.score).collect(),
            tenant: session.config.tenant.clone(),
            owner: session.config.owner,
        }
    }

    pub(crate) fn encode(&self, id: &str) -> Result<Vec<u8>> {
        encode(self, Checksum::new("tombstone", id, &[]))
    }

    pub(crate) fn decode(id: &str, stored: &[u8]) -> Result<Self> {
        decode(stored, Checksum::new("tombstone", id, &[]), || "tombstone".into())
    }
}
