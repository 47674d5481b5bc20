//! The two kinds of neural net: the evaluating net and the small pruning net.

use super::Chances;
use super::inputs::Inputs;
use super::layer::{Layer, Row, SparseInputs, Weights, dot};
use crate::board::{Board, Margin, Side};

/// The width of a net's second layer.
pub const SECOND: usize = 48;
/// The outputs are three kinds of win and three of loss, padded with two unused ones to fill a
/// vector.
pub const OUTPUTS: usize = 8;
/// The width of the pruning net's one hidden layer.
pub const PRUNING_WIDTH: usize = 48;

/// A net with two ReLU layers, and a softmax over the ways in which a game can end.
#[derive(Clone)]
pub struct Net<const FIRST: usize> {
    /// Reads the board.
    pub first: Layer<FIRST>,
    /// Reads the first layer.
    pub second: Layer<SECOND>,
    /// Gives the logits for the softmax.
    pub last: Layer<OUTPUTS>,
}

/// The output of each layer for one board.
pub struct Activations<const FIRST: usize> {
    /// The first layer's output.
    pub first: SparseInputs<FIRST>,
    /// The second layer's output.
    pub second: SparseInputs<SECOND>,
    last: [f32; OUTPUTS],
}

impl<const FIRST: usize> Net<FIRST> {
    pub(super) fn zeroed(inputs: usize) -> Self {
        Self {
            first: Layer::zeroed(inputs),
            second: Layer::zeroed(FIRST),
            last: Layer::zeroed(SECOND),
        }
    }

    /// Runs the net.
    #[inline]
    pub fn forward(&self, inputs: &Inputs) -> Activations<FIRST> {
        let first = SparseInputs::rectified(&self.first.sums(inputs.as_slice()));
        let second = SparseInputs::rectified(&self.second.sums(first.as_slice()));
        let last = self.last.sums(second.as_slice());
        Activations { first, second, last }
    }
}

impl<const FIRST: usize> Activations<FIRST> {
    /// The mover's chances, shared among the endings that the board still allows.
    pub fn chances(&self, board: &Board) -> Chances {
        let can_be_hit = super::Stage::of(board) == super::Stage::Contact;
        let endings = |loser: &Side| match loser.loss() {
            Margin::Gammon if can_be_hit => Margin::Backgammon as usize,
            margin => margin as usize,
        };
        let (wins, losses) = (endings(&board.opponent), endings(&board.mover));
        let possible: [bool; OUTPUTS] =
            std::array::from_fn(|it| it < wins || (3..3 + losses).contains(&it));
        let logits: [f32; OUTPUTS] =
            std::array::from_fn(|it| if possible[it] { self.last[it] } else { f32::MIN });
        let highest = logits.into_iter().fold(f32::MIN, f32::max);
        let odds = logits.map(|logit| exp_negative(highest - logit));
        let total: f32 = odds.iter().sum();
        let shares = odds.map(|it| it / total);
        Chances {
            wins: [shares[0], shares[1], shares[2]],
            losses: [shares[3], shares[4], shares[5]],
        }
    }
}

/// Approximates `exp(-x)`, and gives zero when that is tiny. The system's `exp` is not used because
/// its results differ between platforms.
#[inline]
fn exp_negative(x: f32) -> f32 {
    const NEGLIGIBLE: f32 = 20.0;
    let step = x.min(NEGLIGIBLE) / 64.0;
    let root = 1.0 - step * (1.0 - step * (0.5 - step / 6.0));
    let power = (0..6).fold(root, |it, _| it * it);
    if x < NEGLIGIBLE { power } else { 0.0 }
}

impl<const FIRST: usize> Weights for Net<FIRST> {
    fn weights(&mut self) -> Vec<&mut [f32]> {
        [self.first.weights(), self.second.weights(), self.last.weights()]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// A tiny net that only ranks the plays of one roll.
#[derive(Clone)]
pub struct PruningNet {
    /// Reads the board.
    pub first: Layer<PRUNING_WIDTH>,
    /// What each of the first layer's outputs adds to the score.
    pub last: Row<PRUNING_WIDTH>,
}

/// The pruning net's output for one board.
pub struct PruningOutput {
    /// The first layer's output.
    pub first: [f32; PRUNING_WIDTH],
    /// The mover's equity plus an unknown offset, which is the same for all plays of one roll.
    pub score: f32,
}

impl PruningNet {
    pub(super) fn zeroed(inputs: usize) -> Self {
        Self { first: Layer::zeroed(inputs), last: Row([0.0; PRUNING_WIDTH]) }
    }

    /// Runs the net.
    #[inline]
    pub fn forward(&self, inputs: &Inputs) -> PruningOutput {
        let first = self.first.sums(inputs.as_slice()).map(|sum| if sum > 0.0 { sum } else { 0.0 });
        PruningOutput { first, score: dot(&first, &self.last.0) }
    }
}

impl Weights for PruningNet {
    fn weights(&mut self) -> Vec<&mut [f32]> {
        self.first.weights().into_iter().chain([&mut self.last.0[..]]).collect()
    }
}
