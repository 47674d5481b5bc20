//! The settings with which a game starts.

use std::str::FromStr;

use crate::{Game, MatchFormat, Refusal, Result};

/// All that is settled before a game begins.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// Which of the game's versions to play.
    pub rules_version: u32,
    /// How many play.
    pub seats: usize,
    /// Where to begin, if not at the usual start.
    pub position: Option<String>,
    /// The match that this game belongs to, if any.
    pub series: Option<Match>,
    pub(crate) options: Vec<(String, String)>,
}

impl Setup {
    /// The game's defaults. With the `with_` methods, this sets up a game in a test, or to
    /// replay a match file.
    pub fn of<G: Game>() -> Self {
        let info = G::INFO;
        Self {
            rules_version: info.rules_versions.iter().copied().max().unwrap_or(1),
            seats: info.min_seats,
            position: None,
            series: None,
            options: info
                .options
                .iter()
                .map(|spec| (spec.name.into(), spec.default.into()))
                .collect(),
        }
    }

    /// Sets an option. Unlike the engine, this does not check the value.
    pub fn with_option(mut self, name: &str, value: impl ToString) -> Self {
        self.options.insert(0, (name.into(), value.to_string()));
        self
    }

    /// Sets [`Setup::position`].
    pub fn with_position(self, position: &str) -> Self {
        Self { position: Some(position.into()), ..self }
    }

    /// Sets [`Setup::seats`].
    pub fn with_seats(self, seats: usize) -> Self {
        Self { seats, ..self }
    }

    /// Sets [`Setup::series`].
    pub fn with_match(self, series: Match) -> Self {
        Self { series: Some(series), ..self }
    }

    /// The value of an option that has a default, as a `bool`, a number or a `String`.
    pub fn option<T: FromStr>(&self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| Refusal::invalid(format!("option {name} is needed")))
    }

    /// The value of an option, or `None` if it has no default and none was given.
    pub fn optional<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let Some((_, value)) = self.options.iter().find(|(known, _)| known == name) else {
            return Err(Refusal::fault(format!("the game declares no option {name}")));
        };
        if value.is_empty() {
            return Ok(None);
        }
        let unusable = |_| Refusal::invalid(format!("option {name} cannot be {value}"));
        value.parse().map(Some).map_err(unusable)
    }
}

/// Where a match stands as one of its games begins. The engine keeps the score.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Match {
    /// What decides the match.
    pub format: MatchFormat,
    /// This game's number, from 1.
    pub game_number: u32,
    /// Each seat's score: wins in a best-of match, points in the others.
    pub scores: Vec<i32>,
    /// What [`Game::carry`] wrote after the previous game; empty in the first.
    pub carry: String,
}

impl Match {
    /// Describes a match, for [`Setup::with_match`].
    pub fn new(format: MatchFormat, game_number: u32, scores: &[i32], carry: &str) -> Self {
        Self { format, game_number, scores: scores.to_vec(), carry: carry.into() }
    }
}
