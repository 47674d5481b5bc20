//! A board as the nets read it: first where the checkers stand, then what a player would notice.

use super::features::{self, Army};
use super::layer::Active;
use crate::board::{Board, OFF};

/// One, two, three, and four or more checkers, and then how many more.
const PER_POINT: usize = 5;
/// The points, the bar, and in the place of point 0 the checkers borne off.
const PER_SIDE: usize = 26 * PER_POINT;

/// How many inputs say where the checkers stand.
pub const CHECKERS: usize = 2 * PER_SIDE;
/// How many inputs the contact net has.
pub const CONTACT: usize = CHECKERS + 2 * features::CONTACT;
/// How many inputs the race net has.
pub const RACE: usize = CHECKERS + 2 * features::RACE;

/// Each checker sets at most one input, and [`Active::set`] needs a spare place.
pub type Inputs = Active<{ 2 * (16 + features::CONTACT) }>;

/// The sieve's inputs.
#[inline]
pub fn checkers(board: &Board) -> Inputs {
    let mut inputs = Inputs::NONE;
    for (side, start) in [(&board.mover, 0), (&board.opponent, PER_SIDE)] {
        inputs.set(start, f32::from(side.on(OFF)) / 5.0);
        for point in features::each(features::occupied(side)) {
            let (count, start) = (side.on(point), start + usize::from(point) * PER_POINT);
            inputs.set(start + usize::from(count.min(4)) - 1, 1.0);
            inputs.set(start + 4, f32::from(count.saturating_sub(4)) / 2.0);
        }
    }
    inputs
}

/// The contact net's inputs.
pub fn contact(board: &Board) -> Inputs {
    with_features(board, features::contact)
}

/// The race net's inputs.
pub fn race(board: &Board) -> Inputs {
    with_features(board, features::race)
}

#[inline]
fn with_features<const COUNT: usize>(
    board: &Board,
    features: impl Fn(&Army, &Army) -> [f32; COUNT],
) -> Inputs {
    let mut inputs = checkers(board);
    let (mover, opponent) = (Army::of(&board.mover), Army::of(&board.opponent));
    let both = [features(&mover, &opponent), features(&opponent, &mover)];
    for (&value, number) in both.as_flattened().iter().zip(CHECKERS..) {
        inputs.set(number, value);
    }
    inputs
}
