//! The Adam optimiser of Kingma and Ba.

use parlor_backgammon::bot::evaluation::Nets;
use parlor_backgammon::bot::evaluation::layer::Weights;

/// The decay rates of the moving averages of the gradient and of its square.
const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.999;
/// Keeps the averages of an unused weight away from subnormal numbers, which are slow.
const TINY: f32 = 1e-15;
/// Damps the steps of weights that hardly ever matter.
const EPSILON: f32 = 1e-4;
/// Pulls every weight towards zero, in proportion to the learning rate.
const WEIGHT_DECAY: f32 = 0.01;

pub struct Adam {
    means: Nets,
    squares: Nets,
    /// `BETA_2` to the power of the number of steps, for the bias correction.
    beta_2_power: f32,
}

impl Adam {
    pub fn new() -> Self {
        Self { means: Nets::zeroed(), squares: Nets::zeroed(), beta_2_power: 1.0 }
    }

    /// Moves the weights against the gradient, and clears the gradient.
    pub fn step(&mut self, nets: &mut Nets, gradient: &mut Nets, rate: f32) {
        self.beta_2_power = (self.beta_2_power * BETA_2).max(TINY);
        let step_size = rate * (1.0 - self.beta_2_power).sqrt();
        let kept = 1.0 - rate * WEIGHT_DECAY;
        let averages = self.means.weights().into_iter().zip(self.squares.weights());
        let rows = nets.weights().into_iter().zip(gradient.weights()).zip(averages);
        for ((weights, gradients), (means, squares)) in rows {
            let row = weights.iter_mut().zip(gradients).zip(means.iter_mut().zip(squares));
            for ((weight, derivative), (mean, square)) in row {
                let derivative = std::mem::take(derivative) + TINY;
                *mean += (1.0 - BETA_1) * (derivative - *mean);
                *square += (1.0 - BETA_2) * (derivative * derivative - *square);
                *weight = *weight * kept - step_size * *mean / (square.sqrt() + EPSILON);
            }
        }
    }
}
