//! Checks that what a viewer is told of a move, a roll or a shuffle does not leak a secret.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use parlor_core::rules::{Order, Turn, Viewer};
use parlor_plugins::{Actor, Move};
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::index;

use super::CheckContext;
use crate::describe::{Label, Quoted};
use crate::runner::{Position, random_order};

const MOVES_COMPARED: usize = 16;
const PLACES_SWAPPED: usize = 64;

/// Some steps that are possible now, each with the position that it leads to.
pub(super) type Outcomes<'a> = Vec<(Actor, Move, Position<'a>)>;

pub(super) fn outcomes<'a>(context: &mut CheckContext<'a>) -> Result<Outcomes<'a>> {
    let current = context.current;
    let moves = match current.turn {
        Turn::Shuffle(count) => close_orders(count, &mut context.rng),
        _ => context.sample_of(MOVES_COMPARED, context.moves()?),
    };
    moves
        .into_iter()
        .map(|(actor, play)| current.after(actor, &play).map(|it| (actor, play, it)))
        .collect()
}

/// An order, and others that differ from it in two places. Two random orders would differ in what
/// every seat may know, and so could not be compared.
fn close_orders(count: u16, rng: &mut SmallRng) -> Vec<(Actor, Move)> {
    let (base, count) = (random_order(count, rng), usize::from(count));
    let places = index::sample(rng, count, count.min(PLACES_SWAPPED));
    let swapped = places.into_iter().filter_map(|place| {
        let mut numbers = base.numbers().to_vec();
        numbers.swap(place, rng.random_range(0..count));
        Order::try_from(numbers).ok()
    });
    let orders = std::iter::once(base.clone()).chain(swapped);
    orders.map(|order| (Actor::Chance, Move::Order(order))).collect()
}

/// Two steps whose results differ only in a secret must be written alike for the viewer. Otherwise
/// the history of moves reveals the secret.
pub(super) fn check(
    current: &Position,
    outcomes: &Outcomes,
    viewer: Viewer,
    noise: u64,
) -> Result<()> {
    let mut seen = HashMap::new();
    for (actor, play, after) in outcomes {
        let text = current.write(*actor, play, viewer)?;
        let key = (Label(*actor).to_string(), after.sample(viewer, noise)?.state);
        let (first_text, first) = seen.entry(key).or_insert((text.clone(), &after.state));
        ensure!(
            *first_text == text || **first == after.state,
            "{}() tells {} a secret: {} and {} of {} differ only in what sample() hides",
            current.functions(*actor).write,
            Label(viewer),
            Quoted(first_text),
            Quoted(&text),
            Label(*actor)
        );
    }
    Ok(())
}
