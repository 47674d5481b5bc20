//! The settings of a session, which never change after it is created.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;

use super::{Millis, Seed, TimeControl};
use crate::registry::RulesId;
use crate::rules::{Level, MatchFormat, Setup};
use crate::time::Timestamp;

/// Tokens are stored only as hashes.
pub type TokenHash = ByteArray<32>;

/// The content of a session's first event. This is a stored format.
#[derive(Serialize, Deserialize)]
pub struct SessionConfig {
    #[serde(rename = "id")]
    pub id: String,
    #[serde(rename = "tenant")]
    pub tenant: String,
    #[serde(rename = "game")]
    pub game: String,
    /// The setup of the first game. Its `series` is left empty, and is filled in for each game.
    #[serde(rename = "setup")]
    pub setup: Setup,
    /// `None` for a single game.
    #[serde(rename = "format")]
    pub format: Option<MatchFormat>,
    #[serde(rename = "clock")]
    pub clock: Option<TimeControl>,
    #[serde(rename = "seats")]
    pub seats: Vec<SeatSpec>,
    #[serde(rename = "public")]
    pub public: bool,
    #[serde(rename = "labels")]
    pub labels: BTreeMap<String, String>,
    /// `None` if the session was imported, and so its dice were thrown elsewhere.
    #[serde(rename = "seed")]
    pub seed: Option<Seed>,
    /// Makes this session's tokens differ from another's with the same request id.
    #[serde(rename = "salt")]
    pub salt: ByteArray<16>,
    #[serde(rename = "owner")]
    pub owner: TokenHash,
    #[serde(rename = "invite")]
    pub invite: Option<TokenHash>,
    /// How far store time is ahead of the times in this session's log. It is more than zero if the
    /// system clock had been set back before the session began. The store keeps it beside the log.
    #[serde(skip)]
    pub set_back: Millis,
}

impl SessionConfig {
    pub fn is_imported(&self) -> bool {
        self.seed.is_none()
    }

    /// Converts store time to the time of this session's log.
    pub fn local_time(&self, store_time: Timestamp) -> Timestamp {
        Timestamp(store_time.0.saturating_sub(self.set_back))
    }

    pub fn store_time(&self, local_time: Timestamp) -> Timestamp {
        Timestamp(local_time.0.saturating_add(self.set_back))
    }

    pub fn is_played_by(&self, rules: &RulesId) -> bool {
        rules.game == self.game && rules.version == self.setup.rules_version
    }
}

/// A seat as it was when the session was created.
#[derive(Clone, Serialize, Deserialize)]
pub struct SeatSpec {
    #[serde(rename = "name")]
    pub name: String,
    #[serde(rename = "player_id")]
    pub player_id: String,
    /// `None` if the seat is open or a bot plays it.
    #[serde(rename = "token")]
    pub token: Option<TokenHash>,
    #[serde(rename = "bot", default, skip_serializing_if = "Option::is_none")]
    pub bot: Option<Level>,
}

impl SeatSpec {
    pub fn is_open(&self) -> bool {
        self.token.is_none() && self.bot.is_none()
    }
}
