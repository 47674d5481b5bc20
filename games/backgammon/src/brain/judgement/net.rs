//! The two shapes of net.

use super::Chances;
use super::inputs::Inputs;
use super::layer::{Active, Layer, Row, Weights, dot};
use crate::board::{Board, Margin, Side};

/// The width of a net's second layer.
pub const SECOND: usize = 48;
/// Three kinds of win, three of loss, and two spares that fill the vector.
pub const OUTPUTS: usize = 8;
/// The width of the sieve's one hidden layer.
pub const SIEVE: usize = 48;

/// Two rectified layers, and a softmax over the ways in which a game can end.
#[derive(Clone)]
pub struct Net<const FIRST: usize> {
    /// Reads the board.
    pub first: Layer<FIRST>,
    /// Reads the first layer.
    pub second: Layer<SECOND>,
    /// Gives the logarithms of the odds.
    pub last: Layer<OUTPUTS>,
}

/// What each layer made of one board.
pub struct Thought<const FIRST: usize> {
    /// The first layer's output.
    pub first: Active<FIRST>,
    /// The second layer's output.
    pub second: Active<SECOND>,
    last: [f32; OUTPUTS],
}

impl<const FIRST: usize> Net<FIRST> {
    pub(super) fn blank(inputs: usize) -> Self {
        Self {
            first: Layer::blank(inputs),
            second: Layer::blank(FIRST),
            last: Layer::blank(SECOND),
        }
    }

    /// Runs the net.
    #[inline]
    pub fn think(&self, inputs: &Inputs) -> Thought<FIRST> {
        let first = Active::rectified(&self.first.sums(inputs.as_slice()));
        let second = Active::rectified(&self.second.sums(first.as_slice()));
        let last = self.last.sums(second.as_slice());
        Thought { first, second, last }
    }
}

impl<const FIRST: usize> Thought<FIRST> {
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
        let logs: [f32; OUTPUTS] =
            std::array::from_fn(|it| if possible[it] { self.last[it] } else { f32::MIN });
        let highest = logs.into_iter().fold(f32::MIN, f32::max);
        let odds = logs.map(|log| decay(highest - log));
        let total: f32 = odds.iter().sum();
        let shares = odds.map(|it| it / total);
        Chances {
            wins: [shares[0], shares[1], shares[2]],
            losses: [shares[3], shares[4], shares[5]],
        }
    }
}

/// Nearly `exp(-x)`, and zero when that is tiny. The system's `exp` differs between platforms.
#[inline]
fn decay(x: f32) -> f32 {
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
pub struct Sieve {
    /// Reads the board.
    pub first: Layer<SIEVE>,
    /// What each of the first layer's outputs adds to the score.
    pub last: Row<SIEVE>,
}

/// What the sieve made of one board.
pub struct Glance {
    /// The first layer's output.
    pub first: [f32; SIEVE],
    /// The mover's equity, give or take an amount that a roll's plays have in common.
    pub score: f32,
}

impl Sieve {
    pub(super) fn blank(inputs: usize) -> Self {
        Self { first: Layer::blank(inputs), last: Row([0.0; SIEVE]) }
    }

    /// Runs the net.
    #[inline]
    pub fn think(&self, inputs: &Inputs) -> Glance {
        let first = self.first.sums(inputs.as_slice()).map(|sum| if sum > 0.0 { sum } else { 0.0 });
        Glance { first, score: dot(&first, &self.last.0) }
    }
}

impl Weights for Sieve {
    fn weights(&mut self) -> Vec<&mut [f32]> {
        self.first.weights().into_iter().chain([&mut self.last.0[..]]).collect()
    }
}
