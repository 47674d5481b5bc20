//! The phases of a game that has the timing extension.

use serde::{Deserialize, Serialize};

use super::Seats;

/// What such a game says of a position besides whose turn it is. This is stored as part of an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phase {
    /// The phase lasts for as long as this stays the same.
    #[serde(rename = "number")]
    pub number: u64,
    /// How long the phase may last, in milliseconds. 0 is no limit, as it always is while chance
    /// comes next.
    #[serde(rename = "length")]
    pub length: u32,
    /// The seats that may move but are not waited for. Each may be told only of itself.
    #[serde(rename = "optional")]
    pub optional: Seats,
    /// The seats whose turn goes on even if they have just moved.
    #[serde(rename = "mid_turn")]
    pub mid_turn: Seats,
}

impl Phase {
    pub fn is_timed(&self) -> bool {
        self.length > 0
    }
}
