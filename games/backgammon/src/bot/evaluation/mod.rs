//! Static evaluation: how a board is likely to end, without the cube and without looking ahead.
//!
//! This is public for the trainer, which fits the weights.

mod bear_off;
mod chances;
mod features;
pub mod inputs;
pub mod layer;
pub mod net;
mod shots;

use std::sync::LazyLock;

use crate::board::Board;
use crate::dice::Dice;
pub use chances::Chances;
use layer::Weights;
use net::{Net, PruningNet};

/// How many of a roll's plays the pruning net passes on to the contact net.
pub const SHORTLIST: usize = 4;

/// The three neural nets, which hold all the trained weights.
#[derive(Clone)]
pub struct Nets {
    /// Evaluates boards on which a checker can still be hit.
    pub contact: Net<192>,
    /// Evaluates races, until the bear-off table takes over.
    pub race: Net<96>,
    /// Cheaply picks the plays that are worth evaluating with the contact net.
    pub pruning: PruningNet,
}

impl Nets {
    /// Nets whose every weight is zero.
    pub fn zeroed() -> Self {
        Self {
            contact: Net::zeroed(inputs::CONTACT),
            race: Net::zeroed(inputs::RACE),
            pruning: PruningNet::zeroed(inputs::CHECKERS),
        }
    }

    /// The nets that come with the game.
    pub fn trained() -> &'static Self {
        static NETS: LazyLock<Nets> = LazyLock::new(|| {
            Nets::from_bytes(include_bytes!("weights.bin")).expect("the weights fit the nets")
        });
        &NETS
    }

    /// Reads what [`Nets::to_bytes`] wrote, if it is of the right size.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut nets = Self::zeroed();
        let (numbers, rest) = bytes.as_chunks();
        let mut numbers = numbers.iter().copied().map(f32::from_le_bytes);
        for weight in nets.weights().into_iter().flatten() {
            *weight = numbers.next()?;
        }
        (rest.is_empty() && numbers.next().is_none()).then_some(nets)
    }

    /// The weights as little-endian 32-bit floats.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.clone().weights().into_iter().flatten().flat_map(|it| it.to_le_bytes()).collect()
    }

    /// The chances of the side on roll.
    pub fn chances(&self, board: &Board) -> Chances {
        match Stage::of(board) {
            Stage::Contact => self.contact.forward(&inputs::contact(board)).chances(board),
            Stage::Race => self.race.forward(&inputs::race(board)).chances(board),
            Stage::BearOff => Chances::without_gammons(bear_off::win(board)),
            Stage::Over => Chances::at_end(board),
        }
    }

    /// Fills `boards` with every board that the roll can lead to, and returns those worth
    /// evaluating.
    pub fn shortlist<'a>(
        &self,
        board: &Board,
        dice: Dice,
        boards: &'a mut Vec<Board>,
    ) -> &'a [Board] {
        boards.clear();
        board.plays(dice, |play| boards.push(board.after_unchecked(play)));
        if boards.len() <= SHORTLIST || Stage::of(board) != Stage::Contact {
            return boards;
        }
        let mut best = [(f32::INFINITY, 0); SHORTLIST];
        for (index, after) in boards.iter().enumerate() {
            let score = self.pruning.forward(&inputs::checkers(after)).score;
            if let Some(rank) = best.iter().position(|&(held, _)| score < held) {
                best.copy_within(rank..SHORTLIST - 1, rank + 1);
                best[rank] = (score, index);
            }
        }
        // Swapping in ascending order of index never displaces a board that is still to be moved.
        best.sort_unstable_by_key(|&(_, index)| index);
        for (place, (_, index)) in best.into_iter().enumerate() {
            boards.swap(place, index);
        }
        &boards[..SHORTLIST]
    }
}

impl Weights for Nets {
    fn weights(&mut self) -> Vec<&mut [f32]> {
        [self.contact.weights(), self.race.weights(), self.pruning.weights()]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// The stage of a game, which decides how its board is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// A checker has still to pass an opposing one.
    Contact,
    /// The sides have passed each other.
    Race,
    /// Both sides are home, and neither can lose a gammon.
    BearOff,
    /// A side has borne off everything.
    Over,
}

impl Stage {
    /// The stage of a board.
    pub fn of(board: &Board) -> Self {
        let sides = [board.mover, board.opponent];
        let [one, other] = sides.map(|side| features::rearmost(&side));
        if one == 0 || other == 0 {
            Self::Over
        } else if one + other > 25 {
            Self::Contact
        } else if sides.iter().all(bear_off::covers) {
            Self::BearOff
        } else {
            Self::Race
        }
    }
}
