//! What stays of a deleted session.

use std::collections::BTreeMap;

use parlor_core::error::Result;
use parlor_core::referee::{Policy, Session, Status, TimeControl, TokenHash};
use parlor_core::rules::{Level, MatchFormat, Seats};
use parlor_core::time::Timestamp;
use serde::{Deserialize, Serialize};

use super::summary::SeatSummary;
use super::{Checksum, Summary, decode, encode};

/// All that stays of a deleted session: enough for a backend to rate it. It has no names.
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
    /// Release 1 did not store these, and does not read them.
    #[serde(rename = "details", default)]
    pub details: Box<Details>,
}

/// What a damaged session no longer shows is left empty.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    #[serde(rename = "seats")]
    pub seats: Vec<SeatDetails>,
    #[serde(rename = "labels")]
    pub labels: BTreeMap<String, String>,
    #[serde(rename = "end_reason")]
    pub end_reason: String,
    #[serde(rename = "created")]
    pub created: Option<Timestamp>,
    #[serde(rename = "updated")]
    pub updated: Option<Timestamp>,
    #[serde(rename = "public")]
    pub public: bool,
    #[serde(rename = "imported")]
    pub imported: bool,
    #[serde(rename = "format")]
    pub format: Option<MatchFormat>,
    #[serde(rename = "clock")]
    pub clock: Option<TimeControl>,
    #[serde(rename = "policy")]
    pub policy: Policy,
    #[serde(rename = "pool")]
    pub pool: Option<String>,
    #[serde(rename = "rematch_of")]
    pub rematch_of: Option<String>,
    #[serde(rename = "all_lost")]
    pub all_lost: bool,
    #[serde(rename = "lowest_wins")]
    pub lowest_wins: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SeatDetails {
    /// An erasure finds the tombstone by this field's name and value.
    #[serde(rename = "player_id")]
    pub player_id: String,
    #[serde(rename = "bot")]
    pub bot: Option<Level>,
    #[serde(rename = "open")]
    pub open: bool,
}

impl From<Summary> for Details {
    fn from(summary: Summary) -> Self {
        let seat = |SeatSummary { player_id, bot, open, .. }| SeatDetails { player_id, bot, open };
        Self {
            seats: summary.seats.into_iter().map(seat).collect(),
            labels: summary.labels,
            end_reason: summary.end_reason,
            created: Some(summary.created),
            updated: None,
            public: summary.public,
            imported: summary.imported,
            format: summary.format,
            clock: summary.clock,
            policy: summary.policy,
            pool: summary.pool,
            rematch_of: summary.rematch_of,
            all_lost: summary.all_lost,
            lowest_wins: summary.lowest_wins,
        }
    }
}

impl Tombstone {
    pub(crate) fn of(session: &Session) -> Self {
        let details = Details { updated: Some(session.updated), ..Summary::of(session).into() };
        Self {
            game: session.config.game.clone(),
            version: session.version,
            status: session.status,
            winners: session.winners,
            scores: session.players.iter().map(|player| player.score).collect(),
            tenant: session.config.tenant.clone(),
            owner: session.config.owner,
            details: Box::new(details),
        }
    }

    pub(crate) fn without_player(mut self, player_id: &str) -> Self {
        let theirs = self.details.seats.iter_mut().filter(|seat| seat.player_id == player_id);
        theirs.for_each(|seat| seat.player_id.clear());
        self
    }

    pub(crate) fn encode(&self, id: &str) -> Result<Vec<u8>> {
        encode(self, Checksum::new("tombstone", id, &[]))
    }

    pub(crate) fn decode(id: &str, stored: &[u8]) -> Result<Self> {
        decode(stored, Checksum::new("tombstone", id, &[]), || "tombstone".into())
    }
}
