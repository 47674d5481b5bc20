//! The entries of a session's log. These types are the stored format: their names never
//! change, and a new field needs a default. They hold secrets, so only `api` shows them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Charter, Entropy, TokenHash};
use crate::rules::{GameResult, Played, Seat, Seats, Step, Views};

#[derive(Clone, Serialize, Deserialize)]
pub enum Event {
    Created(Arc<Charter>),
    Joined { seat: Seat, name: String, token: TokenHash, entropy: Entropy },
    GameStarted { after: Mark },
    Chance { range: u64, value: u64, text: String, after: Mark },
    Moved { seat: Seat, text: String, entropy: Entropy, after: Mark },
    Resigned { seat: Seat, after: Mark },
    GameEnded(GameResult),
    // An ending keeps the last views, so that they can be shown without the game's rules.
    Finished { winners: Seats, views: Option<Arc<Views>> },
    Aborted { reason: String, views: Option<Arc<Views>> },
}

/// What the log notes of the game after an event that changed it.
#[derive(Clone, Copy, Serialize, Deserialize)]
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
    pub(super) fn mark(&self) -> Option<Mark> {
        match self {
            Self::GameStarted { after }
            | Self::Chance { after, .. }
            | Self::Moved { after, .. }
            | Self::Resigned { after, .. } => Some(*after),
            _ => None,
        }
    }

    /// What a replay asks of the game for this event.
    pub(super) fn step(&self) -> Option<Step> {
        match self {
            Self::Chance { value, .. } => Some(Step::Draw(*value)),
            Self::Moved { seat, text, .. } => Some(Step::Move { seat: *seat, text: text.clone() }),
            Self::Resigned { seat, .. } => Some(resignation(*seat)),
            _ => None,
        }
    }
}

pub(super) fn resignation(seat: Seat) -> Step {
    Step::Forfeit { seat, reason: "resignation".into() }
}
