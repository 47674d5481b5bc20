//! The entries of a session's log. These types are the stored format: their names never
//! change, and a new field needs a default. They hold secrets, so only `api` shows them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Charter, Entropy, Millis, Proposal, TokenHash};
use crate::rules::{GameResult, Played, Seat, Seats, Step, Views};

#[derive(Clone, Serialize, Deserialize)]
pub enum Event {
    #[serde(rename = "Created")]
    Created(Arc<Charter>),
    #[serde(rename = "Joined")]
    Joined {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "name")]
        name: String,
        #[serde(rename = "token")]
        token: TokenHash,
        #[serde(rename = "entropy")]
        entropy: Entropy,
    },
    #[serde(rename = "GameStarted")]
    GameStarted {
        #[serde(rename = "after")]
        after: Mark,
    },
    // An imported session's chance has no draw.
    #[serde(rename = "Chance")]
    Chance {
        #[serde(rename = "draw")]
        draw: Option<Draw>,
        #[serde(rename = "text")]
        text: String,
        #[serde(rename = "after")]
        after: Mark,
    },
    #[serde(rename = "Moved")]
    Moved {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "text")]
        text: String,
        #[serde(rename = "entropy")]
        entropy: Entropy,
        #[serde(rename = "after")]
        after: Mark,
    },
    #[serde(rename = "Resigned")]
    Resigned {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "whole_match")]
        whole_match: bool,
        #[serde(rename = "after")]
        after: Mark,
    },
    #[serde(rename = "Offered")]
    Offered {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "proposal")]
        proposal: Proposal,
    },
    #[serde(rename = "Answered")]
    Answered {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "offer")]
        offer: u64,
        #[serde(rename = "accepted")]
        accepted: bool,
    },
    #[serde(rename = "TookBack")]
    TookBack {
        #[serde(rename = "to")]
        to: u64,
        #[serde(rename = "movers")]
        movers: Vec<Seat>,
        #[serde(rename = "after")]
        after: Mark,
    },
    #[serde(rename = "TimedOut")]
    TimedOut {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "after")]
        after: Mark,
    },
    #[serde(rename = "TimeGivenBack")]
    TimeGivenBack {
        #[serde(rename = "time")]
        time: Millis,
    },
    #[serde(rename = "TokenReset")]
    TokenReset {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "token")]
        token: TokenHash,
    },
    #[serde(rename = "GameEnded")]
    GameEnded {
        #[serde(rename = "result")]
        result: GameResult,
        #[serde(rename = "carry")]
        carry: String,
    },
    // An ending keeps the last views, so that they can be shown without the game's rules.
    #[serde(rename = "Finished")]
    Finished {
        #[serde(rename = "winners")]
        winners: Seats,
        #[serde(rename = "views")]
        views: Option<Arc<Views>>,
    },
    #[serde(rename = "Aborted")]
    Aborted {
        #[serde(rename = "reason")]
        reason: String,
        #[serde(rename = "views")]
        views: Option<Arc<Views>>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Draw {
    #[serde(rename = "range")]
    pub range: u64,
    #[serde(rename = "value")]
    pub value: u64,
}

/// What the log notes of the game after an event that changed it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    #[serde(rename = "to_move")]
    pub to_move: Seats,
    #[serde(rename = "checksum")]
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
