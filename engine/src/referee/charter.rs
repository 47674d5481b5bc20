use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;

use super::Seed;
use crate::rules::Setup;

pub type TokenHash = ByteArray<32>;

/// All that is fixed when a session is created.
#[derive(Serialize, Deserialize)]
pub struct Charter {
    pub id: String,
    pub tenant: String,
    pub game: String,
    pub setup: Setup,
    pub seats: Vec<SeatSpec>,
    pub public: bool,
    pub labels: BTreeMap<String, String>,
    pub seed: Seed,
    /// Makes this session's tokens differ from another's with the same request id.
    pub salt: ByteArray<16>,
    pub owner: TokenHash,
    pub invite: Option<TokenHash>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SeatSpec {
    pub name: String,
    pub player_id: String,
    /// `None` leaves the seat open.
    pub token: Option<TokenHash>,
}
