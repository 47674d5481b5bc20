//! The ways in which a play can break the rules, each with a message for the player.

use std::fmt;

use parlor_sdk::Refusal;

use crate::board::BAR;
use crate::dice::Dice;
use crate::play::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IllegalPlay {
    /// A move code that no typed move could have produced.
    NoSuchPlay,
    MustEnter,
    NoChecker(u8),
    Blocked(u8),
    BothRoutesBlocked(u8, u8),
    NotHome(u8),
    NotFarthest {
        step: Step,
        farthest: u8,
    },
    DiceLeft {
        dice: Dice,
        used: usize,
        possible: usize,
    },
    LargerDie(u8),
}

impl fmt::Display for IllegalPlay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NoSuchPlay => write!(out, "there is no such play with this roll"),
            Self::MustEnter => {
                write!(out, "a checker on the bar must enter before any other moves")
            }
            Self::NoChecker(BAR) => write!(out, "you have no checker to move from the bar"),
            Self::NoChecker(point) => {
                write!(out, "you have no checker to move from your {point}-point")
            }
            Self::Blocked(point) => {
                write!(out, "your {point}-point is blocked by two or more opposing checkers")
            }
            Self::BothRoutesBlocked(one, other) => write!(
                out,
                "the checker must stop on your {one}-point or your {other}-point, \
                 and both are blocked"
            ),
            Self::NotHome(point) => write!(
                out,
                "bearing off needs every checker home, and you have one on your {point}-point"
            ),
            Self::NotFarthest { step, farthest } => write!(
                out,
                "a {} cannot bear off from your {}-point while you have a checker on your \
                 {farthest}-point",
                step.die, step.from
            ),
            Self::DiceLeft { dice, used: 0, .. } => {
                write!(out, "{dice} can be played, so you cannot pass")
            }
            Self::DiceLeft { dice, used, possible } if dice.is_double() => write!(
                out,
                "{dice} can be played {possible} times here, so it must be; this plays {used}"
            ),
            Self::DiceLeft { dice, .. } => {
                write!(out, "both dice of {dice} can be played, so both must be")
            }
            Self::LargerDie(die) => {
                write!(out, "only one die can be played, so it must be the larger, the {die}")
            }
        }
    }
}

impl From<IllegalPlay> for Refusal {
    fn from(error: IllegalPlay) -> Self {
        Self::illegal(error.to_string())
    }
}
