//! What viewers are shown of a game.

use serde::{Deserialize, Serialize};

use super::{GameResult, Phase, Seat, Teams, Turn};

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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PositionView {
    #[serde(rename = "position")]
    pub position: String,
    #[serde(rename = "json")]
    pub json: String,
    /// By seat, or empty.
    #[serde(rename = "roles", default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<SeatRole>,
}

/// What a seat is in a game. A name is empty if there is none, or if the viewer may not know it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatRole {
    #[serde(rename = "name")]
    pub name: String,
    #[serde(rename = "team")]
    pub team: String,
}

impl SeatRole {
    pub fn teams(roles: &[Self]) -> Teams {
        Teams::from_names(roles.iter().map(|role| role.team.as_str()))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MoveList {
    #[serde(rename = "moves")]
    pub moves: Vec<String>,
    #[serde(rename = "truncated")]
    pub truncated: bool,
    /// Whether the seat may also write a move of its own.
    #[serde(rename = "are_examples", default, skip_serializing_if = "std::ops::Not::not")]
    pub are_examples: bool,
}

/// All that anyone may be shown of one state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Views {
    #[serde(rename = "shown")]
    pub shown: PerViewer<PositionView>,
    /// The legal moves of each seat that may move.
    #[serde(rename = "moves")]
    pub moves: Vec<(Seat, MoveList)>,
    #[serde(rename = "result")]
    pub result: Option<GameResult>,
    #[serde(rename = "phase_name", default, skip_serializing_if = "String::is_empty")]
    pub phase_name: String,
    /// The true teams, which may be secret. They are for the referee, and are shown to nobody.
    #[serde(rename = "teams", default, skip_serializing_if = "Teams::is_empty")]
    pub teams: Teams,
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
    pub phase: Option<Phase>,
    pub phase_name: String,
    /// The legal moves of the lowest seat to move, or the possible outcomes if chance is next.
    pub moves: MoveList,
}

/// A value at which a seat may offer to give up a game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Concession {
    pub name: String,
    /// What each other seat scores.
    pub points: i32,
}
