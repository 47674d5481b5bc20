//! How a table is likely to end. Random play seldom ends at all, so bots need to be told.
//!
//! One pebble shuts the other side out of a pit, so this is a game of ground: of pebbles that have
//! a way to the ring, and of the pits to which the goal pebble can go next. A lead counts for more
//! the nearer that is to the edge, which makes a leader press on. The weights were chosen by
//! playing sets of them against each other.

use parlor_sdk::Seat;

use crate::pit::{Pit, PitSet};
use crate::table::Table;

/// About how many moves an exchange takes to prepare.
const MOVES_PER_EXCHANGE: f64 = 10.0;

/// What having the move adds to a seat's presence.
const TEMPO: f64 = 0.15;

/// Short of a win, which only a search can prove.
const SURE: f64 = 0.99;

/// One seat's hold on the goal pebble.
#[derive(Default)]
struct Hold {
    /// A pebble counts 1 in the ring, and less for each move that it needs to get there.
    presence: f64,
    ring_pebbles: f64,
    /// Ring pits that are nearer the edge than the goal pebble is.
    exits: f64,
    /// Pits that an exchange can bring into the ring.
    outposts: f64,
}

/// From -1 to 1, for the seat that is to move.
pub fn evaluate(table: &Table, mover: Seat) -> f64 {
    let Some(goal) = table.goal else { return -1.0 };
    if table.can_remove(mover) {
        return SURE;
    }
    let (own, other) = (Hold::of(table, goal, mover), Hold::of(table, goal, 1 - mover));
    let lead = own.presence - other.presence + TEMPO;
    let majority = own.ring_pebbles - other.ring_pebbles;
    let material = f64::from(table.in_play(mover)) - f64::from(table.in_play(1 - mover));

    let (shape, leader) = (&table.rules.shape, if lead > 0.0 { mover } else { 1 - mover });
    let whole_way = MOVES_PER_EXCHANGE * f64::from(shape.radius + 1);
    let progress = (1.0 - moves_to_edge(table, goal, leader) / whole_way).max(0.0);
    let travelled = 1.0 - f64::from(depth(table, goal)) / f64::from(shape.radius - 1);
    let is_ring_full = shape.neighbours(goal).all(|pit| !table.stacks.is_empty(pit));
    let may_exchange = if is_ring_full { majority.clamp(-1.0, 1.0) } else { 0.0 };

    let ground = 0.2 * travelled * squash(majority + 0.5)
        + 0.12 * travelled * (own.exits - other.exits)
        + 0.027 * (own.outposts - other.outposts)
        + 0.055 * may_exchange;
    // Far ahead, a seat should give up ground to make progress.
    let contest = 1.0 / (1.0 + 0.25 * lead * lead);
    let score = (0.1 + 0.6 * progress) * lead.tanh()
        + (0.2 + 0.3 * travelled) * squash(0.3 * lead)
        + 0.1 * squash(material)
        + contest * ground;
    SURE * squash(score)
}

fn squash(score: f64) -> f64 {
    score / (1.0 + score.abs())
}

impl Hold {
    fn of(table: &Table, goal: Pit, seat: Seat) -> Self {
        let (shape, mut hold) = (&table.rules.shape, Self::default());
        let mut open = shape.field();
        for (pit, stack) in table.stacks.occupied() {
            let is_held = stack[seat] >= stack[1 - seat];
            open.set(pit, is_held);
            match pit.steps_to(goal) {
                1 if is_held && depth(table, pit) < depth(table, goal) => hold.exits += 1.0,
                2 if is_held => hold.outposts += 1.0,
                _ => {}
            }
        }
        let ring = PitSet::from_iter([goal]).around();
        hold.ring_pebbles = table.stacks.count(ring, seat).into();
        hold.presence = hold.ring_pebbles;

        // Spreads out from the ring, a move at a time, through the pits that the seat may enter.
        let (edge, mut supply) = (shape.edge(), u32::from(table.supply[seat]));
        let (mut reached, mut moves) = (ring & open, 0.0);
        while !reached.is_empty() {
            let placed = if (reached & edge).is_empty() { 0 } else { std::mem::take(&mut supply) };
            open = open & !reached;
            (reached, moves) = (reached.around() & open, moves + 1.0);
            let pebbles = placed + table.stacks.count(reached, seat);
            hold.presence += f64::from(pebbles) / (1.0 + 0.6 * moves);
        }
        hold
    }
}

/// Roughly how long the seat needs to fill the ring, and for the exchanges after that one.
fn moves_to_edge(table: &Table, goal: Pit, seat: Seat) -> f64 {
    let exchanges = depth(table, goal);
    if exchanges == 0 {
        return 0.0;
    }
    let gaps = table.rules.shape.neighbours(goal).filter(|&pit| table.stacks.is_empty(pit));
    let filling: u8 = gaps.map(|gap| moves_to_fill(table, goal, gap, seat)).sum();
    f64::from(filling) + MOVES_PER_EXCHANGE * f64::from(exchanges)
}

fn moves_to_fill(table: &Table, goal: Pit, gap: Pit, seat: Seat) -> u8 {
    let spare = table.stacks.occupied().filter(|&(pit, stack)| {
        let holds_ring = pit.steps_to(goal) == 1 && stack[seat] + stack[1 - seat] == 1;
        stack[seat] >= stack[1 - seat].max(1) && !holds_ring
    });
    let placed = (table.supply[seat] > 0).then(|| 1 + depth(table, gap));
    spare.map(|(pit, _)| pit.steps_to(gap)).chain(placed).min().unwrap_or(table.rules.shape.radius)
}

/// Steps to the edge. Where pits are missing, it may be nearer.
fn depth(table: &Table, pit: Pit) -> u8 {
    let shape = &table.rules.shape;
    if shape.is_edge(pit) { 0 } else { shape.radius - 1 - pit.steps_to(Pit::centre(shape.radius)) }
}
