//! Seats, sets of seats, and viewers.

use std::ops::{BitAnd, BitOr, Sub};

pub use parlor_abi::MAX_SEATS;
use serde::{Deserialize, Serialize};

/// A seat's number, from 0 and below [`MAX_SEATS`].
pub type Seat = usize;

/// A set of seats, stored as a bit mask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seats(pub u32);

impl Seats {
    pub const NONE: Self = Self(0);

    /// Every seat of a table of this size.
    pub fn all(count: usize) -> Self {
        (0..count).collect()
    }

    pub fn with(self, seat: Seat) -> Self {
        Self(self.0 | 1 << seat)
    }

    pub fn without(self, seat: Seat) -> Self {
        Self(self.0 & !(1 << seat))
    }

    pub fn contains(self, seat: Seat) -> bool {
        seat < MAX_SEATS && self.0 >> seat & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Seat> {
        let past_the_last = (u32::BITS - self.0.leading_zeros()) as usize;
        (0..past_the_last).filter(move |&seat| self.contains(seat))
    }
}

impl BitOr for Seats {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Seats {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Seats {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<Seat> for Seats {
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Self {
        seats.into_iter().fold(Self::NONE, Self::with)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Viewer {
    Seat(Seat),
    /// Sees no secret.
    Spectator,
    /// Sees everything, so what is written for it never leaves a session.
    Referee,
}
