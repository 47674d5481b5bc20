//! Backpropagation. A gradient is kept in a net of the same shape.

use std::array;

use parlor_backgammon::board::Board;
use parlor_backgammon::brain::judgement::inputs::{self, Inputs};
use parlor_backgammon::brain::judgement::layer::{Layer, dot};
use parlor_backgammon::brain::judgement::net::{Net, OUTPUTS, Sieve};
use parlor_backgammon::brain::judgement::{Chances, Nets, Stage};

/// The sieve's larger errors count as this much, since close plays are the ones that matter.
const LARGEST_SIEVE_ERROR: f32 = 0.05;

/// Adds the slope of the cross-entropy between the board's chances and the target.
/// Returns the error in equity.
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
    let thought = net.think(inputs);
    let chances = thought.chances(board);
    let mut last = [0.0; OUTPUTS];
    for margin in 0..3 {
        last[margin] = chances.wins[margin] - target.wins[margin];
        last[margin + 3] = chances.losses[margin] - target.losses[margin];
    }
    let second = back(&net.last, thought.second.as_slice(), &last);
    let first = back(&net.second, thought.first.as_slice(), &second);
    add(&mut gradient.last, thought.second.as_slice(), &last);
    add(&mut gradient.second, thought.first.as_slice(), &second);
    add(&mut gradient.first, inputs.as_slice(), &first);
    chances
}

/// Adds the slope of the sieve's error about how much better the first board is than the second.
pub fn of_ranking(sieve: &Sieve, gradient: &mut Sieve, boards: [&Board; 2], difference: f32) {
    let inputs = boards.map(inputs::checkers);
    let glances = inputs.each_ref().map(|inputs| sieve.think(inputs));
    let error = glances[0].score - glances[1].score - difference;
    let error = error.clamp(-LARGEST_SIEVE_ERROR, LARGEST_SIEVE_ERROR);
    for ((inputs, glance), slope) in inputs.iter().zip(glances).zip([error, -error]) {
        let passed = |unit: usize| f32::from(glance.first[unit] > 0.0) * slope * sieve.last.0[unit];
        add(&mut gradient.first, inputs.as_slice(), &array::from_fn(passed));
        add_scaled(&mut gradient.last.0, slope, &glance.first);
    }
}

/// The slopes at a layer's rectified inputs, from those at its sums.
fn back<const INPUTS: usize, const WIDTH: usize>(
    layer: &Layer<WIDTH>,
    active: &[(u32, f32)],
    slopes: &[f32; WIDTH],
) -> [f32; INPUTS] {
    let mut before = [0.0; INPUTS];
    for &(number, _) in active {
        before[number as usize] = dot(&layer.rows[number as usize].0, slopes);
    }
    before
}

#[inline(never)]
fn add<const WIDTH: usize>(
    gradient: &mut Layer<WIDTH>,
    active: &[(u32, f32)],
    slopes: &[f32; WIDTH],
) {
    let slopes = *slopes;
    for &(number, value) in active {
        add_scaled(&mut gradient.rows[number as usize].0, value, &slopes);
    }
    add_scaled(&mut gradient.bias.0, 1.0, &slopes);
}

fn add_scaled<const WIDTH: usize>(sums: &mut [f32; WIDTH], scale: f32, terms: &[f32; WIDTH]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
}
