//! The events of a session's log. They hold secrets, so a caller sees them only through the API's
//! `output` module or an export.
//!
//! These types are the stored format. Their `serde` names never change, and a new field needs a
//! default.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entropy, Millis, Proposal, SessionConfig, TokenHash};
use crate::rules::{GameResult, Level, Order, Phase, Played, Seat, Seats, Views};

/// One entry of a session's log. A session's version is the number of its events.
#[derive(Clone, Serialize, Deserialize)]
pub enum Event {
    #[serde(rename = "Created")]
    Created(Arc<SessionConfig>),
    #[serde(rename = "Joined")]
    Joined {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "name")]
        name: String,
        /// Empty if the seat keeps the id that it was reserved for.
        #[serde(rename = "player_id", default, skip_serializing_if = "String::is_empty")]
        player_id: String,
        #[serde(rename = "token")]
        token: TokenHash,
        #[serde(rename = "entropy")]
        entropy: Entropy,
    },
    #[serde(rename = "GameStarted")]
    GameStarted {
        #[serde(rename = "after")]
        after: PositionCheck,
    },
    // `draw` is `None` in an imported session, whose dice were thrown elsewhere.
    #[serde(rename = "Chance")]
    Chance {
        #[serde(rename = "draw")]
        draw: Option<Draw>,
        #[serde(rename = "text")]
        text: String,
        #[serde(rename = "after")]
        after: PositionCheck,
    },
    // An imported session has a `Chance` in its place.
    #[serde(rename = "Shuffled")]
    Shuffled {
        #[serde(rename = "order")]
        order: Order,
        #[serde(rename = "after")]
        after: PositionCheck,
    },
    #[serde(rename = "Moved")]
    Moved {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "text")]
        text: String,
        #[serde(rename = "entropy")]
        entropy: Entropy,
        /// Whether it is the game's default move, which was played because time ran out.
        #[serde(rename = "timed_out", default, skip_serializing_if = "std::ops::Not::not")]
        timed_out: bool,
        #[serde(rename = "after")]
        after: PositionCheck,
    },
    #[serde(rename = "PhaseEnded")]
    PhaseEnded {
        #[serde(rename = "after")]
        after: PositionCheck,
    },
    #[serde(rename = "Resigned")]
    Resigned {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "whole_match")]
        whole_match: bool,
        #[serde(rename = "after")]
        after: PositionCheck,
    },
    #[serde(rename = "Offered")]
    Offered {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "proposal")]
        proposal: Proposal,
        #[serde(rename = "until_reply", default, skip_serializing_if = "std::ops::Not::not")]
        until_reply: bool,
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
        /// Each entry loses one increment.
        #[serde(rename = "movers")]
        movers: Vec<Seat>,
        /// The seats that are left out of `movers`, because they would be short of time.
        #[serde(rename = "kept", default, skip_serializing_if = "is_empty")]
        kept: Seats,
        #[serde(rename = "after")]
        after: PositionCheck,
    },
    #[serde(rename = "TimedOut")]
    TimedOut {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "after")]
        after: PositionCheck,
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
    #[serde(rename = "Left")]
    Left {
        #[serde(rename = "seat")]
        seat: Seat,
    },
    // It has either a token or a bot.
    #[serde(rename = "SeatReplaced")]
    SeatReplaced {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "name")]
        name: String,
        #[serde(rename = "player_id")]
        player_id: String,
        #[serde(rename = "token")]
        token: Option<TokenHash>,
        #[serde(rename = "bot")]
        bot: Option<Level>,
    },
    #[serde(rename = "Adjudicated")]
    Adjudicated {
        #[serde(rename = "winners")]
        winners: Seats,
        #[serde(rename = "reason")]
        reason: String,
    },
    #[serde(rename = "ClockAdjusted")]
    ClockAdjusted {
        #[serde(rename = "seat")]
        seat: Seat,
        #[serde(rename = "add")]
        add: Millis,
    },
    #[serde(rename = "Paused")]
    Paused,
    #[serde(rename = "Resumed")]
    Resumed,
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

fn is_empty(seats: &Seats) -> bool {
    seats.is_empty()
}

/// A random number below `range` that the engine drew, for example for a roll.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Draw {
    #[serde(rename = "range")]
    pub range: u64,
    #[serde(rename = "value")]
    pub value: u64,
}

/// A summary of the position after an event. A replay compares it, to detect rules that now play
/// differently.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PositionCheck {
    #[serde(rename = "to_move")]
    pub to_move: Seats,
    #[serde(rename = "checksum")]
    pub checksum: u64,
    #[serde(rename = "phase", default, skip_serializing_if = "Option::is_none")]
    pub phase: Option<Phase>,
}

impl From<&Played> for PositionCheck {
    fn from(played: &Played) -> Self {
        Self { to_move: played.turn.movers(), checksum: played.checksum, phase: played.phase }
    }
}
