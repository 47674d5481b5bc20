use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;

use super::{Seed, TimeControl};
use crate::rules::{Level, MatchFormat, Setup};

pub type TokenHash = ByteArray<32>;

/// All that is fixed when a session is created.
#[derive(Serialize, Deserialize)]
pub struct Charter {
    pub id: String,
    pub tenant: String,
    pub game: String,
    /// Of the first game, but without its place in the match.
    pub setup: Setup,
    /// `None` for a single game.
    pub format: Option<MatchFormat>,
    pub clock: Option<TimeControl>,
    pub seats: Vec<SeatSpec>,
    pub public: bool,
    pub labels: BTreeMap<String, String>,
    /// `None` if the session was imported, and so its dice were thrown elsewhere.
    pub seed: Option<Seed>,
    /// Makes this session's tokens differ from another's with the same request id.
    pub salt: ByteArray<16>,
    pub owner: TokenHash,
    pub invite: Option<TokenHash>,
}

impl Charter {
    pub fn is_imported(&self) -> bool {
        self.seed.is_none()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SeatSpec {
    pub name: String,
    pub player_id: String,
    /// `None` leaves the seat open, or to its bot.
    pub token: Option<TokenHash>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bot: Option<Level>,
}

impl SeatSpec {
    pub fn is_open(&self) -> bool {
        self.token.is_none() && self.bot.is_none()
    }
}
