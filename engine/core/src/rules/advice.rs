//! The parameters and results of a bot's search.

use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::{GameResult, Seat, State};
use crate::error::{Quoted, suggest};

/// How well a bot plays. The names are stored and appear in the protocol, so they cannot change.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray,
)]
pub enum Level {
    #[serde(rename = "random")]
    #[strum(serialize = "random")]
    Random,
    #[serde(rename = "casual")]
    #[strum(serialize = "casual")]
    Casual,
    #[serde(rename = "strong")]
    #[strum(serialize = "strong")]
    Strong,
}

impl Level {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for Level {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let (name, mut levels) = (typed.trim().to_lowercase(), Self::VARIANTS.iter().copied());
        let suggestion = suggest(&name, levels.clone().map(Self::name));
        let level = levels.find(|level| level.name() == name);
        level.ok_or_else(|| format!("there is no bot {}; {suggestion}", Quoted(typed)))
    }
}

/// The parameters of a search. The same parameters give the same move, unless time runs out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SearchParams {
    pub level: Level,
    /// A search stops after this long, even with some of its level's work left.
    pub time: Duration,
    /// The seed for the search's random choices. It is unrelated to a session's dice.
    pub seed: u64,
}

/// How hard a game's own evaluator or search is asked to think.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Casual,
    Quick,
    Strong,
}

/// The result of a search: a seat's moves, ranked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Advice<Move = String> {
    pub seat: Seat,
    /// Each move with its value, best first. This is never empty. A value is 1 for an ordinary win
    /// and -1 for an ordinary loss.
    pub moves: Vec<(Move, f64)>,
    pub verdict: Verdict,
}

/// What a search has proved for the seat that moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Estimate,
    Won,
    Lost,
    Drawn,
    /// The moves are guesses.
    Unknown,
}

/// An offer to end a game by agreement, as it is put to one seat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProposedEnding {
    pub state: State,
    pub seat: Seat,
    pub proposer: Seat,
    pub ending: GameResult,
}
