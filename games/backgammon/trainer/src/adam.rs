//! The Adam optimiser of Kingma and Ba.

use parlor_backgammon::brain::judgement::Nets;
use parlor_backgammon::brain::judgement::layer::Weights;

const MEAN_MEMORY: f32 = 0.9;
const SQUARE_MEMORY: f32 = 0.999;
/// Keeps the averages of an unused weight away from subnormal numbers, which are slow.
const TRICKLE: f32 = 1e-15;
/// Damps the steps of weights that hardly ever matter.
const SOFTENING: f32 = 1e-4;
/// Draws every weight towards zero, in proportion to the rate.
const SHRINKAGE: f32 = 0.01;

pub struct Adam {
    means: Nets,
    squares: Nets,
    /// How much of the average of the squares is still its starting zero.
    unfilled: f32,
}

impl Adam {
    pub fn new() -> Self {
        Self { means: Nets::blank(), squares: Nets::blank(), unfilled: 1.0 }
    }

    /// Moves the weights against the gradient, and clears the gradient.
    pub fn step(&mut self, nets: &mut Nets, gradient: &mut Nets, rate: f32) {
        self.unfilled = (self.unfilled * SQUARE_MEMORY).max(TRICKLE);
        let stride = rate * (1.0 - self.unfilled).sqrt();
        let kept = 1.0 - rate * SHRINKAGE;
        let averages = self.means.weights().into_iter().zip(self.squares.weights());
        let rows = nets.weights().into_iter().zip(gradient.weights()).zip(averages);
        for ((weights, slopes), (means, squares)) in rows {
            let row = weights.iter_mut().zip(slopes).zip(means.iter_mut().zip(squares));
            for ((weight, slope), (mean, square)) in row {
                let slope = std::mem::take(slope) + TRICKLE;
                *mean += (1.0 - MEAN_MEMORY) * (slope - *mean);
                *square += (1.0 - SQUARE_MEMORY) * (slope * slope - *square);
                *weight = *weight * kept - stride * *mean / (square.sqrt() + SOFTENING);
            }
        }
    }
}
