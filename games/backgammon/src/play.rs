//! A turn's checker moves, packed into one number.

use crate::board::{BAR, Board, OFF, opposite};

/// One checker moved by one die.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub(crate) from: u8,
    pub(crate) die: u8,
}

impl Step {
    /// The point that the checker leaves, or [`BAR`].
    pub fn from(self) -> u8 {
        self.from
    }

    /// The point that it reaches, or [`OFF`].
    pub fn to(self) -> u8 {
        self.from.saturating_sub(self.die)
    }

    /// The die that it uses.
    pub fn die(self) -> u8 {
        self.die
    }
}

/// Up to four steps, each in one byte, with the first in the lowest byte.
///
/// A legal play takes its steps from the highest point down. Steps that can be taken in some
/// order can always be taken in that one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Play(u32);

impl Play {
    /// The play that moves nothing.
    pub const PASS: Self = Self(0);

    /// The steps, in the order they are taken.
    pub fn steps(self) -> impl Iterator<Item = Step> {
        let bytes = self.0.to_le_bytes().into_iter().take(self.dice_used());
        bytes.map(|byte| Step { from: byte >> 3, die: byte & 7 })
    }

    pub(crate) fn dice_used(self) -> usize {
        4 - self.0.leading_zeros() as usize / 8
    }

    /// Adds a step to a play of at most three.
    pub(crate) fn then(self, step: Step) -> Self {
        Self(self.0 | u32::from(step.from << 3 | step.die) << (8 * self.dice_used()))
    }

    pub(crate) fn code(self) -> u32 {
        self.0
    }

    pub(crate) fn from_code(code: u32) -> Option<Self> {
        let exists = |step: Step| (1..=BAR).contains(&step.from) && (1..=6).contains(&step.die);
        Self(code).steps().all(exists).then_some(Self(code))
    }
}

impl Board {
    /// The board after one of [`Board::plays`], with the other side on roll.
    ///
    /// Any other play gives a meaningless board, or panics.
    pub fn after_unchecked(&self, play: Play) -> Self {
        let mut board = *self;
        for step in play.steps() {
            board.mover.0[usize::from(step.from)] -= 1;
            board.mover.0[usize::from(step.to())] += 1;
            if step.to() != OFF && board.opposing(step.to()) == 1 {
                board.opponent.0[usize::from(opposite(step.to()))] = 0;
                board.opponent.0[usize::from(BAR)] += 1;
            }
        }
        board.flipped()
    }
}
