//! Seats, viewers, turns and outcomes.

use std::borrow::Cow;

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
// A tag of its own is quicker to read than one that is packed into the reason.
#[repr(u64)]
pub enum Turn {
    /// One seat moves.
    Seat(Seat),
    /// Each of these seats may move, in any order. There may be none, in a [`crate::Game::phase`]
    /// that has a length or an optional seat.
    Seats(Seats),
    /// The engine draws a number below this one, each as likely as the others.
    Chance(u64),
    /// The game has ended.
    Over(Outcome),
}

/// Games match on `Turn` exhaustively, so it cannot gain a variant. A shuffle is a chance step whose
/// count has these arbitrary high bits, which no die has, above the number of things.
const SHUFFLE_TAG: u64 = 0xD3C4_5A1E_9B70_0000;

impl Turn {
    /// The engine draws an order of 1 to 1,024 things for [`crate::Game::apply_shuffle`]. The game
    /// needs [`crate::Info::shuffles`]. In a `match`, this turn is a [`Turn::Chance`].
    pub const fn shuffle(count: usize) -> Self {
        Self::Chance(SHUFFLE_TAG | if count > 0xFFFF { 0xFFFF } else { count as u64 })
    }

    /// How many things are shuffled, if this is a shuffle.
    #[inline]
    pub(crate) fn shuffled(&self) -> Option<usize> {
        match *self {
            Self::Chance(count) if count & !0xFFFF == SHUFFLE_TAG => Some(count as usize & 0xFFFF),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn movers(&self) -> Seats {
        match *self {
            Self::Seat(seat) => Seats::only(seat),
            Self::Seats(seats) => seats,
            Self::Chance(_) | Self::Over(_) => Seats::NONE,
        }
    }

    #[inline]
    pub(crate) fn expect_seat(&self, seat: Seat) -> Result<Seat> {
        if self.movers().contains(seat) {
            Ok(seat)
        } else {
            Err(Refusal::illegal("it is not this seat's turn"))
        }
    }

    #[inline]
    pub(crate) fn expect_outcome(&self, outcome: u64) -> Result<u64> {
        match *self {
            Self::Chance(count) if outcome < count && self.shuffled().is_none() => Ok(outcome),
            _ => Err(Refusal::illegal("chance cannot bring that now")),
        }
    }
}

/// How a game ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub(crate) winners: Seats,
    pub(crate) points: [i32; MAX_SEATS],
    pub(crate) reason: Cow<'static, str>,
    pub(crate) all_lost: bool,
}

impl Outcome {
    /// Each of the winners, if any, wins a point. The reason may come from `format!`, and has at
    /// most 256 bytes.
    #[inline]
    pub fn new(winners: Seats, reason: impl Into<Cow<'static, str>>) -> Self {
        let points = std::array::from_fn(|seat| i32::from(winners.contains(seat)));
        Self { winners, points, reason: reason.into(), all_lost: false }
    }

    /// Everyone lost, which is not a draw. The game needs [`crate::Info::standings`].
    pub fn all_lost(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { all_lost: true, ..Self::new(Seats::NONE, reason) }
    }

    /// One seat wins a point. The reason is a few words, such as "three in a row".
    #[inline]
    pub fn win(seat: Seat, reason: &'static str) -> Self {
        Self::shared(Seats::only(seat), reason)
    }

    /// Nobody wins: a draw, or a lost puzzle.
    #[inline]
    pub fn no_winner(reason: &'static str) -> Self {
        Self::shared(Seats::NONE, reason)
    }

    /// Each of the seats wins a point.
    #[inline]
    pub fn shared(winners: Seats, reason: &'static str) -> Self {
        Self::new(winners, reason)
    }

    /// Sets what a seat scores.
    pub fn with_points(mut self, seat: Seat, points: i32) -> Self {
        self.points[seat] = points;
        self
    }

    /// Who won.
    pub fn winners(&self) -> Seats {
        self.winners
    }

    /// What a seat scores.
    pub fn points(&self, seat: Seat) -> i32 {
        self.points[seat]
    }

    /// Why the game ended.
    pub fn reason(&self) -> &str {
        &self.reason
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
