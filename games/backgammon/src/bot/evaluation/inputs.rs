//! Encodes a board as the nets' inputs: first where the checkers stand, and then the `features`.

use super::features::{self, SideStats};
use super::layer::SparseInputs;
use crate::board::{Board, OFF};

/// A point's inputs: one each for one, two, three, and four or more checkers, and one for the
/// number beyond four.
const PER_POINT: usize = 5;
/// A side's inputs cover its 24 points and the bar. Point 0 stands for the checkers borne off.
const PER_SIDE: usize = 26 * PER_POINT;

/// How many inputs say where the checkers stand.
pub const CHECKERS: usize = 2 * PER_SIDE;
/// How many inputs the contact net has.
pub const CONTACT: usize = CHECKERS + 2 * features::CONTACT;
/// How many inputs the race net has.
pub const RACE: usize = CHECKERS + 2 * features::RACE;

/// The non-zero inputs of one board. Each checker sets at most one, and `SparseInputs::set` needs
/// one spare entry.
pub type Inputs = SparseInputs<{ 2 * (16 + features::CONTACT) }>;

/// The inputs for where the checkers stand, which are all that the pruning net reads.
#[inline]
pub fn checkers(board: &Board) -> Inputs {
    let mut inputs = Inputs::NONE;
    for (side, start) in [(&board.mover, 0), (&board.opponent, PER_SIDE)] {
        inputs.set(start, f32::from(side.on(OFF)) / 5.0);
        for point in features::points_in(features::occupied(side)) {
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
    features: impl Fn(&SideStats, &SideStats) -> [f32; COUNT],
) -> Inputs {
    let mut inputs = checkers(board);
    let (mover, opponent) = (SideStats::of(&board.mover), SideStats::of(&board.opponent));
    let both = [features(&mover, &opponent), features(&opponent, &mover)];
    for (&value, number) in both.as_flattened().iter().zip(CHECKERS..) {
        inputs.set(number, value);
    }
    inputs
}
