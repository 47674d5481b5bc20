//! What viewers are shown of a game.

use serde::{Deserialize, Serialize};

use super::{Seat, Seats, Turn};

/// One value for spectators, and one for each seat where the game has secrets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PerViewer<T> {
    #[serde(rename = "public")]
    pub public: T,
    #[serde(rename = "seats")]
    pub seats: Vec<T>,
}

impl<T> PerViewer<T> {
    /// The value for a seat, or with `None` for a spectator.
    pub fn get(&self, seat: Option<Seat>) -> &T {
        seat.and_then(|seat| self.seats.get(seat)).unwrap_or(&self.public)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PositionView {
    #[serde(rename = "position")]
    pub position: String,
    #[serde(rename = "json")]
    pub json: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MoveList {
    #[serde(rename = "moves")]
    pub moves: Vec<String>,
    #[serde(rename = "truncated")]
    pub truncated: bool,
}

/// All that anyone may be shown of one state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Views {
    #[serde(rename = "shown")]
    pub shown: PerViewer<PositionView>,
    /// The legal moves of each seat that may move.
    #[serde(rename = "moves")]
    pub moves: Vec<(Seat, MoveList)>,
    #[serde(rename = "result")]
    pub result: Option<GameResult>,
}

impl Views {
    pub fn moves_of(&self, seat: Seat) -> Option<&MoveList> {
        self.moves.iter().find(|(mover, _)| *mover == seat).map(|(_, moves)| moves)
    }
}

/// A state with nothing hidden.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exploration {
    pub shown: PositionView,
    pub board: String,
    pub turn: Turn,
    /// The legal moves of the lowest seat to move, or the possible outcomes if chance is next.
    pub moves: MoveList,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameResult {
    #[serde(rename = "winners")]
    pub winners: Seats,
    /// By seat.
    #[serde(rename = "points")]
    pub points: Vec<i32>,
    #[serde(rename = "reason")]
    pub reason: String,
}

impl GameResult {
    /// A result in which each winner scores one point.
    pub fn plain(winners: Seats, seats: usize, reason: &str) -> Self {
        let points = (0..seats).map(|seat| i32::from(winners.contains(seat))).collect();
        Self { winners, points, reason: reason.into() }
    }
}

/// A value at which a seat may offer to give up a game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Concession {
    pub name: String,
    /// What each other seat scores.
    pub points: i32,
}
