//! A stretch of a game that may have a name and a length.

use std::time::Duration;

use crate::Seats;

/// What [`crate::Game::phase`] returns. The default has no name and no limit.
///
/// ```
/// use std::time::Duration;
/// use parlor_sdk::{Seats, abilities::Phase};
///
/// Phase::new(3).named("Night 2").lasting(Duration::from_secs(30)).optional(Seats::only(1));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Phase {
    pub(crate) number: u64,
    pub(crate) name: String,
    pub(crate) milliseconds: u32,
    pub(crate) optional: Seats,
    pub(crate) mid_turn: Seats,
}

impl Phase {
    /// A phase lasts for as long as its number stays the same. Everyone sees the number.
    pub fn new(number: u64) -> Self {
        Self { number, ..Self::default() }
    }

    /// What clients call the phase, such as "Night 2".
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// How long the phase may last from its start, up to 49 days. Zero is no limit.
    pub fn lasting(self, length: Duration) -> Self {
        let milliseconds = length.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(u32::MAX);
        Self { milliseconds, ..self }
    }

    /// Seats that may move besides those whose turn it is. They are not waited for, their clocks
    /// stand still, and nobody else is told that they may move.
    pub fn optional(self, optional: Seats) -> Self {
        Self { optional, ..self }
    }

    /// Seats whose turn is not over. A move after which its seat is in this set earns no
    /// increment, and does not begin a new turn.
    pub fn mid_turn(self, mid_turn: Seats) -> Self {
        Self { mid_turn, ..self }
    }

    /// Unlike `==`, this is worked out at compile time for a game that has no phases.
    #[inline]
    pub(crate) fn is_default(&self) -> bool {
        let Self { number, name, milliseconds, optional, mid_turn } = self;
        (*number, name.len(), *milliseconds, optional.0, mid_turn.0) == (0, 0, 0, 0, 0)
    }
}
