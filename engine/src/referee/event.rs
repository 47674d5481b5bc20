//! The entries of a session's log. These types are the stored format: their names never
//! change, and a new field needs a default. They hold secrets, so only `api` shows them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Charter, Entropy, Millis, Proposal, TokenHash};
use crate::rules::{GameResult, Played, Seat, Seats, Step, Views};

#[derive(Clone, Serialize, Deserialize)]
pub enum Event {
    Created(Arc<Charter>),
    Joined { seat: Seat, name: String, token: TokenHash, entropy: Entropy },
    GameStarted { after: Mark },
    // An imported session's chance has no draw.
    Chance { draw: Option<Draw>, text: String, after: Mark },
    Moved { seat: Seat, text: String, entropy: Entropy, after: Mark },
    Resigned { seat: Seat, whole_match: bool, after: Mark },
    Offered { seat: Seat, proposal: Proposal },
    Answered { seat: Seat, offer: u64, accepted: bool },
    TookBack { to: u64, movers: Vec<Seat>, after: Mark },
    TimedOut { seat: Seat, after: Mark },
    TimeGivenBack { time: Millis },
    TokenReset { seat: Seat, token: TokenHash },
    GameEnded { result: GameResult, carry: String },
    // An ending keeps the last views, so that they can be shown without the game's rules.
    Finished { winners: Seats, views: Option<Arc<Views>> },
    Aborted { reason: String, views: Option<Arc<Views>> },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Draw {
    pub range: u64,
    pub value: u64,
}

/// What the log notes of the game after an event that changed it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub to_move: Seats,
    pub checksum: u64,
}

impl From<&Played> for Mark {
    fn from(played: &Played) -> Self {
        Self { to_move: played.turn.movers(), checksum: played.checksum }
    }
}

impl Event {
    /// The seat that the event is about.
    pub(super) fn seat(&self) -> Option<Seat> {
        match *self {
            Self::Joined { seat, .. }
            | Self::Moved { seat, .. }
            | Self::Resigned { seat, .. }
            | Self::Offered { seat, .. }
            | Self::Answered { seat, .. }
            | Self::TimedOut { seat, .. }
            | Self::TokenReset { seat, .. } => Some(seat),
            _ => None,
        }
    }

    pub(super) fn mark(&self) -> Option<Mark> {
        match self {
            Self::GameStarted { after }
            | Self::Chance { after, .. }
            | Self::Moved { after, .. }
            | Self::Resigned { after, .. }
            | Self::TookBack { after, .. }
            | Self::TimedOut { after, .. } => Some(*after),
            _ => None,
        }
    }

    /// What a replay asks of the game for this event.
    pub(super) fn step(&self) -> Option<Step> {
        match self {
            Self::Chance { draw: Some(draw), .. } => Some(Step::Draw(draw.value)),
            Self::Chance { text, .. } => Some(Step::Next(text.clone())),
            Self::Moved { seat, text, .. } => Some(Step::Move { seat: *seat, text: text.clone() }),
            Self::Resigned { seat, .. } => Some(resignation(*seat)),
            Self::TimedOut { seat, .. } => Some(timeout(*seat)),
            _ => None,
        }
    }
}

pub(super) fn resignation(seat: Seat) -> Step {
    Step::Forfeit { seat, reason: "resignation".into() }
}

pub(super) fn timeout(seat: Seat) -> Step {
    Step::Forfeit { seat, reason: "time".into() }
}
