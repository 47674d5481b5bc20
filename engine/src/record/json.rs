//! The JSON record, which `docs/backend/records.md` describes. Its members never change their meaning.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::referee::Millis;
use crate::rules::{Level, Seat};

pub const FORMAT: &str = "parlor-record/1";

pub struct Record {
    pub(super) header: Header,
    pub(super) events: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: String,
    pub session_id: String,
    pub game_id: String,
    pub rules_version: u32,
    pub options: BTreeMap<String, String>,
    pub position: String,
    pub seats: Vec<SeatEntry>,
    pub r#match: Option<Format>,
    pub clock: Option<Clock>,
    pub imported: bool,
    pub dice_commitment: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SeatEntry {
    pub name: String,
    /// As the session was created.
    pub open: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bot: Option<Level>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    BestOf(u32),
    Points(u32),
    Games(u32),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Clock {
    pub initial_ms: Option<Millis>,
    pub increment_ms: Millis,
    pub delay_ms: Millis,
    pub per_move_ms: Option<Millis>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub version: u64,
    pub time: String,
    #[serde(flatten)]
    pub kind: Kind,
    /// Chains the entry to all before it, which shows where a file was edited.
    #[serde(default)]
    pub check: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Kind {
    Created,
    Joined { seat: Seat, name: String, entropy: String },
    GameStarted { game_number: u32 },
    Chance { outcome: String, draw: Option<Draw> },
    Moved { seat: Seat, r#move: String, entropy: String },
    Resigned { seat: Seat, whole_match: bool },
    Offered { seat: Seat, offer: OfferKind, value: Option<String>, points: Option<i32> },
    OfferAnswered { seat: Seat, offer_version: u64, accepted: bool },
    TookBack { to_version: u64 },
    TimedOut { seat: Seat },
    TimeGivenBack { ms: Millis },
    SeatTokenReset { seat: Seat },
    GameEnded { game_number: u32, winners: Vec<Seat>, points: Vec<i32>, reason: String },
    Finished { winners: Vec<Seat>, dice_seed: Option<String> },
    Aborted { reason: String, dice_seed: Option<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draw {
    pub number: u64,
    pub range: u64,
    pub value: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OfferKind {
    Draw,
    Takeback,
    Concession,
}
