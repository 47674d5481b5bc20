//! Backpropagation. A gradient is kept in a net of the same shape.

use std::array;

use parlor_backgammon::board::Board;
use parlor_backgammon::bot::evaluation::inputs::{self, Inputs};
use parlor_backgammon::bot::evaluation::layer::{Layer, dot};
use parlor_backgammon::bot::evaluation::net::{Net, OUTPUTS, PruningNet};
use parlor_backgammon::bot::evaluation::{Chances, Nets, Stage};

/// The pruning net's errors are clamped to this, since close plays are the ones that matter.
const MAX_PRUNING_ERROR: f32 = 0.05;

/// Adds the gradient of the cross-entropy between the board's chances and the target. Returns the
/// error in equity.
pub fn of_chances(nets: &Nets, gradient: &mut Nets, board: &Board, target: Chances) -> f32 {
    let chances = if Stage::of(board) == Stage::Contact {
        of_net(&nets.contact, &mut gradient.contact, board, &inputs::contact(board), target)
    } else {
        of_net(&nets.race, &mut gradient.race, board, &inputs::race(board), target)
    };
    chances.equity() - target.equity()
}

fn of_net<const FIRST: usize>(
    net: &Net<FIRST>,
    gradient: &mut Net<FIRST>,
    board: &Board,
    inputs: &Inputs,
    target: Chances,
) -> Chances {
    let activations = net.forward(inputs);
    let chances = activations.chances(board);
    let mut last = [0.0; OUTPUTS];
    for margin in 0..3 {
        last[margin] = chances.wins[margin] - target.wins[margin];
        last[margin + 3] = chances.losses[margin] - target.losses[margin];
    }
    let second = backpropagate(&net.last, activations.second.as_slice(), &last);
    let first = backpropagate(&net.second, activations.first.as_slice(), &second);
    add(&mut gradient.last, activations.second.as_slice(), &last);
    add(&mut gradient.second, activations.first.as_slice(), &second);
    add(&mut gradient.first, inputs.as_slice(), &first);
    chances
}

/// Adds the gradient of the pruning net's error in predicting `difference`, the amount by which the
/// first board is better than the second.
pub fn of_ranking(
    pruning: &PruningNet,
    gradient: &mut PruningNet,
    boards: [&Board; 2],
    difference: f32,
) {
    let inputs = boards.map(inputs::checkers);
    let outputs = inputs.each_ref().map(|inputs| pruning.forward(inputs));
    let error = outputs[0].score - outputs[1].score - difference;
    let error = error.clamp(-MAX_PRUNING_ERROR, MAX_PRUNING_ERROR);
    for ((inputs, output), derivative) in inputs.iter().zip(outputs).zip([error, -error]) {
        let passed =
            |unit: usize| f32::from(output.first[unit] > 0.0) * derivative * pruning.last.0[unit];
        add(&mut gradient.first, inputs.as_slice(), &array::from_fn(passed));
        add_scaled(&mut gradient.last.0, derivative, &output.first);
    }
}

/// Computes the gradients at a layer's ReLU inputs from those at its outputs.
fn backpropagate<const INPUTS: usize, const WIDTH: usize>(
    layer: &Layer<WIDTH>,
    active: &[(u32, f32)],
    gradients: &[f32; WIDTH],
) -> [f32; INPUTS] {
    let mut before = [0.0; INPUTS];
    for &(number, _) in active {
        before[number as usize] = dot(&layer.rows[number as usize].0, gradients);
    }
    before
}

#[inline(never)]
fn add<const WIDTH: usize>(
    gradient: &mut Layer<WIDTH>,
    active: &[(u32, f32)],
    gradients: &[f32; WIDTH],
) {
    let gradients = *gradients;
    for &(number, value) in active {
        add_scaled(&mut gradient.rows[number as usize].0, value, &gradients);
    }
    add_scaled(&mut gradient.bias.0, 1.0, &gradients);
}

fn add_scaled<const WIDTH: usize>(sums: &mut [f32; WIDTH], scale: f32, terms: &[f32; WIDTH]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
}
