//! Seats, viewers, turns and outcomes.

use parlor_abi::MAX_SEATS;

use crate::{Refusal, Result};

/// A player's place at the table, counted from 0.
pub type Seat = usize;

/// A set of seats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seats(pub(crate) u32);

impl Seats {
    /// Nobody.
    pub const NONE: Self = Self(0);

    /// One seat.
    pub const fn only(seat: Seat) -> Self {
        Self(1 << seat)
    }

    /// This set and one more seat.
    pub const fn with(self, seat: Seat) -> Self {
        Self(self.0 | 1 << seat)
    }

    /// This set less one seat.
    pub const fn without(self, seat: Seat) -> Self {
        Self(self.0 & !(1 << seat))
    }

    /// Whether the seat is in the set.
    pub const fn contains(self, seat: Seat) -> bool {
        seat < MAX_SEATS && self.0 >> seat & 1 == 1
    }

    /// The seats, lowest first.
    pub fn iter(self) -> impl Iterator<Item = Seat> {
        (0..MAX_SEATS).filter(move |&seat| self.contains(seat))
    }
}

impl FromIterator<Seat> for Seats {
    fn from_iter<I: IntoIterator<Item = Seat>>(seats: I) -> Self {
        seats.into_iter().fold(Self::NONE, Self::with)
    }
}

/// Whom a move or a view is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// A player, who sees their own secrets.
    Seat(Seat),
    /// Someone who sees no secret.
    Spectator,
    /// The engine, which sees everything.
    Referee,
}

impl Viewer {
    /// Whether this viewer may see the secrets of `seat`.
    pub fn sees(self, seat: Seat) -> bool {
        self == Self::Referee || self == Self::Seat(seat)
    }
}

/// What happens next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Turn {
    /// One seat moves.
    Seat(Seat),
    /// Each of these seats may move, in any order.
    Seats(Seats),
    /// The engine draws a number below this one, each as likely as the others.
    Chance(u64),
    /// The game has ended.
    Over(Outcome),
}

impl Turn {
    pub(crate) fn movers(&self) -> Seats {
        match *self {
            Self::Seat(seat) => Seats::only(seat),
            Self::Seats(seats) => seats,
            Self::Chance(_) | Self::Over(_) => Seats::NONE,
        }
    }

    pub(crate) fn expect_seat(&self, seat: Seat) -> Result<Seat> {
        if self.movers().contains(seat) {
            Ok(seat)
        } else {
            Err(Refusal::illegal("it is not this seat's turn"))
        }
    }

    pub(crate) fn expect_outcome(&self, outcome: u64) -> Result<u64> {
        match *self {
            Self::Chance(count) if outcome < count => Ok(outcome),
            _ => Err(Refusal::illegal("chance cannot bring that now")),
        }
    }
}

/// How a game ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub(crate) winners: Seats,
    pub(crate) points: [i32; MAX_SEATS],
    pub(crate) reason: &'static str,
}

impl Outcome {
    /// One seat wins a point. The reason is a few words, such as "three in a row".
    pub fn win(seat: Seat, reason: &'static str) -> Self {
        Self::shared(Seats::only(seat), reason)
    }

    /// Nobody wins: a draw, or a lost puzzle.
    pub fn no_winner(reason: &'static str) -> Self {
        Self::shared(Seats::NONE, reason)
    }

    /// Each of the seats wins a point.
    pub fn shared(winners: Seats, reason: &'static str) -> Self {
        let points = std::array::from_fn(|seat| i32::from(winners.contains(seat)));
        Self { winners, points, reason }
    }

    /// Sets what a seat scores.
    pub fn with_points(mut self, seat: Seat, points: i32) -> Self {
        self.points[seat] = points;
        self
    }
}

/// A value at which a seat may offer to give up a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Concession {
    /// Lower-case letters, digits and `-`.
    pub name: &'static str,
    /// What each other seat scores: 1 or more.
    pub points: i32,
}
