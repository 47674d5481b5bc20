//! The settings of a session, which never change after it is created.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;

use super::{Millis, Policy, Seed, TimeControl};
use crate::registry::RulesId;
use crate::rules::{Level, MatchFormat, MatchStart, Setup};
use crate::time::Timestamp;

/// Tokens are stored only as hashes.
pub type TokenHash = ByteArray<32>;

/// The content of a session's first event. This is a stored format.
#[derive(Clone, Serialize, Deserialize)]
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
    /// `None` unless the session was imported from a file that resumes a match.
    #[serde(rename = "start", default, skip_serializing_if = "Option::is_none")]
    pub start: Option<Box<MatchStart>>,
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
    /// `None` if release 1 might have to serve the session, or if it has no owner to hand this out.
    #[serde(rename = "spectator", default, skip_serializing_if = "Option::is_none")]
    pub spectator: Option<TokenHash>,
    #[serde(rename = "policy", default, skip_serializing_if = "Policy::is_empty")]
    pub policy: Policy,
    /// `None` if the session's creator chose its players.
    #[serde(rename = "pairing", default, skip_serializing_if = "Option::is_none")]
    pub pairing: Option<Pairing>,
    /// Whether the game's points are penalties. The referee sets it when it opens the session.
    #[serde(rename = "lowest_wins", default, skip_serializing_if = "std::ops::Not::not")]
    pub lowest_wins: bool,
    /// How far store time is ahead of the times in this session's log. It is more than zero if the
    /// system clock had been set back before the session began. The store keeps it beside the log.
    #[serde(skip)]
    pub set_back: Millis,
}

/// How the engine brought a session's players together.
#[derive(Clone, Serialize, Deserialize)]
pub enum Pairing {
    /// They looked for a game in the pool of this name.
    #[serde(rename = "Pool")]
    Pool(String),
    #[serde(rename = "Rematch")]
    Rematch {
        /// The id of the session that ended.
        #[serde(rename = "of")]
        of: String,
        /// The pool in which the players first met, if they did.
        #[serde(rename = "pool")]
        pool: Option<String>,
        /// By seat, its player's token for that session, which serves as an invitation to this one.
        #[serde(rename = "tokens")]
        tokens: Vec<Option<TokenHash>>,
    },
}

impl SessionConfig {
    /// The pool in which the players met. A rematch has it too, so that a backend rates it alike.
    pub fn pool(&self) -> Option<&str> {
        match self.pairing.as_ref()? {
            Pairing::Pool(name) => Some(name),
            Pairing::Rematch { pool, .. } => pool.as_deref(),
        }
    }

    pub fn rematch_of(&self) -> Option<&str> {
        if let Some(Pairing::Rematch { of, .. }) = &self.pairing { Some(of) } else { None }
    }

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
