//! The evaluation function for bots. They need one because random play seldom ends this game.
//!
//! One pebble shuts the other side out of a pit, so the game is about territory: the pebbles that
//! have a path to the ring, and the pits to which the goal pebble can go next. A lead counts for
//! more the nearer the goal pebble is to the edge, which makes the leader press on. The weights
//! were chosen by playing sets of them against each other.

use parlor_sdk::Seat;

use crate::board::Board;
use crate::pit::{Pit, PitSet};

/// About how many moves an exchange takes to prepare.
const MOVES_PER_EXCHANGE: f64 = 10.0;

/// What having the move adds to a seat's presence.
const TEMPO: f64 = 0.15;

/// The highest value returned. It is below 1, since only a search can prove a win.
const MAX_VALUE: f64 = 0.99;

/// How well one seat controls the pits around the goal pebble.
#[derive(Default)]
struct Control {
    /// A pebble counts 1 in the ring, and less for each move that it needs to get there.
    presence: f64,
    ring_pebbles: f64,
    /// The seat's ring pits that are nearer the edge than the goal pebble is.
    exits: f64,
    /// The seat's pits that an exchange can bring into the ring.
    outposts: f64,
}

/// Evaluates the board from -1 to 1, for the seat that is to move.
pub fn evaluate(board: &Board, mover: Seat) -> f64 {
    let Some(goal) = board.goal else { return -1.0 };
    if board.can_remove(mover) {
        return MAX_VALUE;
    }
    let (own, other) = (Control::of(board, goal, mover), Control::of(board, goal, 1 - mover));
    let lead = own.presence - other.presence + TEMPO;
    let majority = own.ring_pebbles - other.ring_pebbles;
    let material = f64::from(board.in_play(mover)) - f64::from(board.in_play(1 - mover));

    let (shape, leader) = (&board.rules.shape, if lead > 0.0 { mover } else { 1 - mover });
    let moves_from_centre = MOVES_PER_EXCHANGE * f64::from(shape.radius + 1);
    let progress = (1.0 - moves_to_edge(board, goal, leader) / moves_from_centre).max(0.0);
    let travelled = 1.0 - f64::from(steps_to_edge(board, goal)) / f64::from(shape.radius - 1);
    let is_ring_full = shape.neighbours(goal).all(|pit| !board.stacks.is_empty(pit));
    let may_exchange = if is_ring_full { majority.clamp(-1.0, 1.0) } else { 0.0 };

    let territory = 0.2 * travelled * squash(majority + 0.5)
        + 0.12 * travelled * (own.exits - other.exits)
        + 0.027 * (own.outposts - other.outposts)
        + 0.055 * may_exchange;
    // With a large lead, territory counts for less, so that the leader gives some up to make
    // progress.
    let territory_weight = 1.0 / (1.0 + 0.25 * lead * lead);
    let score = (0.1 + 0.6 * progress) * lead.tanh()
        + (0.2 + 0.3 * travelled) * squash(0.3 * lead)
        + 0.1 * squash(material)
        + territory_weight * territory;
    MAX_VALUE * squash(score)
}

/// Maps any score into the range from -1 to 1.
fn squash(score: f64) -> f64 {
    score / (1.0 + score.abs())
}

impl Control {
    fn of(board: &Board, goal: Pit, seat: Seat) -> Self {
        let (shape, mut control) = (&board.rules.shape, Self::default());
        let mut open = shape.field();
        for (pit, stack) in board.stacks.occupied() {
            let is_held = stack[seat] >= stack[1 - seat];
            open.set(pit, is_held);
            match pit.steps_to(goal) {
                1 if is_held && steps_to_edge(board, pit) < steps_to_edge(board, goal) => {
                    control.exits += 1.0
                }
                2 if is_held => control.outposts += 1.0,
                _ => {}
            }
        }
        let ring = PitSet::from_iter([goal]).around();
        control.ring_pebbles = board.stacks.count(ring, seat).into();
        control.presence = control.ring_pebbles;

        // Search outwards from the ring, one move at a time, through the pits that the seat may
        // enter.
        let (edge, mut supply) = (shape.edge(), u32::from(board.supply[seat]));
        let (mut reached, mut moves) = (ring & open, 0.0);
        while !reached.is_empty() {
            let placed = if (reached & edge).is_empty() { 0 } else { std::mem::take(&mut supply) };
            open = open & !reached;
            (reached, moves) = (reached.around() & open, moves + 1.0);
            let pebbles = placed + board.stacks.count(reached, seat);
            control.presence += f64::from(pebbles) / (1.0 + 0.6 * moves);
        }
        control
    }
}

/// Estimates the moves that the seat needs to bring the goal pebble to the edge: filling the ring,
/// and then the exchanges.
fn moves_to_edge(board: &Board, goal: Pit, seat: Seat) -> f64 {
    let exchanges = steps_to_edge(board, goal);
    if exchanges == 0 {
        return 0.0;
    }
    let gaps = board.rules.shape.neighbours(goal).filter(|&pit| board.stacks.is_empty(pit));
    let filling: u8 = gaps.map(|gap| moves_to_fill(board, goal, gap, seat)).sum();
    f64::from(filling) + MOVES_PER_EXCHANGE * f64::from(exchanges)
}

fn moves_to_fill(board: &Board, goal: Pit, gap: Pit, seat: Seat) -> u8 {
    let spare = board.stacks.occupied().filter(|&(pit, stack)| {
        let holds_ring = pit.steps_to(goal) == 1 && stack[seat] + stack[1 - seat] == 1;
        stack[seat] >= stack[1 - seat].max(1) && !holds_ring
    });
    let placed = (board.supply[seat] > 0).then(|| 1 + steps_to_edge(board, gap));
    spare.map(|(pit, _)| pit.steps_to(gap)).chain(placed).min().unwrap_or(board.rules.shape.radius)
}

/// The steps from a pit to the edge. This may be an overestimate on a field with missing pits.
fn steps_to_edge(board: &Board, pit: Pit) -> u8 {
    let shape = &board.rules.shape;
    if shape.is_edge(pit) { 0 } else { shape.radius - 1 - pit.steps_to(Pit::centre(shape.radius)) }
}
