//! What a game is asked to play, and what comes of it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Description, GameResult, Options, PerViewer, RecentStates, Seat, Seats, Views};
use crate::error::{Reason, Result};

/// A game's own bytes. Only the build that wrote them can read them, so they are never stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct State(pub Arc<serde_bytes::ByteBuf>);

impl State {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(Arc::new(bytes.into()))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    #[serde(rename = "rules_version")]
    pub rules_version: u32,
    #[serde(rename = "seats")]
    pub seats: usize,
    #[serde(rename = "options")]
    pub options: Options,
    /// Empty for the usual start.
    #[serde(rename = "position")]
    pub position: String,
    /// `None` for a single game.
    #[serde(rename = "series")]
    pub series: Option<Series>,
}

/// Where a match stands as one of its games begins.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series {
    #[serde(rename = "format")]
    pub format: MatchFormat,
    /// From 1.
    #[serde(rename = "game_number")]
    pub game_number: u32,
    /// By seat.
    #[serde(rename = "scores")]
    pub scores: Vec<i32>,
    /// The previous game's note for this one.
    #[serde(rename = "carry")]
    pub carry: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MatchFormat {
    #[serde(rename = "BestOf")]
    BestOf(u32),
    #[serde(rename = "Points")]
    Points(u32),
    #[serde(rename = "Games")]
    Games(u32),
}

impl Setup {
    /// A caller's setup for the game's newest rules. 0 seats asks for the fewest.
    pub fn checked(
        game: &Description,
        seats: usize,
        options: &Options,
        position: String,
    ) -> Result<Self> {
        Ok(Self {
            rules_version: game.newest_version(),
            seats: game.seat_count(seats).map_err(|why| Reason::InvalidField.because(why))?,
            options: game
                .resolve_options(options)
                .map_err(|why| Reason::InvalidOption.because(why))?,
            position,
            series: None,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Script {
    pub origin: Origin,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Origin {
    Start(Setup),
    Resume { state: State, seats: usize },
}

impl Origin {
    pub fn seats(&self) -> usize {
        match self {
            Self::Start(Setup { seats, .. }) | Self::Resume { seats, .. } => *seats,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    Move {
        seat: Seat,
        text: String,
    },
    /// A number that the engine drew.
    Draw(u64),
    /// A chance outcome if chance is next, or else a move of the lowest seat to move.
    Next(String),
    /// A seat gives up. If that ends the game, the result has this reason.
    Forfeit {
        seat: Seat,
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Turn {
    Seats(Seats),
    /// The engine draws a number below this one.
    Chance(u64),
    Over(GameResult),
}

impl Turn {
    pub fn movers(&self) -> Seats {
        match self {
            Self::Seats(seats) => *seats,
            Self::Chance(_) | Self::Over(_) => Seats::NONE,
        }
    }

    pub fn result(&self) -> Option<GameResult> {
        match self {
            Self::Over(result) => Some(result.clone()),
            Self::Seats(_) | Self::Chance(_) => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Played {
    pub state: State,
    pub turn: Turn,
    /// Of the full position, to catch a build that replays differently. Never sent out.
    pub checksum: u64,
    /// The last step, if that was a move or a draw.
    pub notation: Notation,
    pub views: Views,
    /// Of the script's own moves.
    pub recent: RecentStates,
    /// Whether the script began the game, so that no move came before those.
    pub is_from_start: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notation {
    /// With nothing hidden, for the log. Never sent out.
    pub full: String,
    pub shown: PerViewer<String>,
}
