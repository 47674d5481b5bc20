//! Finds moves that can be played over and over, such as two knights going out and back.
//!
//! Random play hardly ever repeats a position, so it takes hundreds of moves to meet a rule about
//! repetition. Position texts may hold a move counter, so a cycle is found by likeness: some random
//! steps lead away, and as many again lead to whatever looks most like the start.

use std::collections::HashMap;

use anyhow::Result;
use parlor_core::rules::{Positions, Viewer};
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::Position;
use crate::wire::Action;

/// The way back is chosen among this many moves at most.
const MOVES_COMPARED: usize = 100;

/// Returns steps that can be played twice in a row from `start`, if about `calls` calls find any.
pub(super) fn find(
    start: &Position,
    calls: u64,
    rng: &mut SmallRng,
) -> Result<Option<Vec<Action>>> {
    let (goal, last_call) = (appearance(start)?, start.under_test.calls() + calls);
    while start.under_test.calls() < last_call && !start.is_over() {
        let away = if rng.random_ratio(3, 4) { start.seats } else { rng.random_range(1..=4) };
        let mut steps = Vec::new();
        match go_and_return(start, &goal, away, last_call, &mut steps, rng) {
            Ok(false) => {}
            // After a fault, the steps are played for real, so that the report can list them.
            Ok(true) | Err(_) => return Ok(Some(steps)),
        }
    }
    Ok(None)
}

/// Takes `away` random steps and as many back. Returns whether they can all be played again.
fn go_and_return(
    start: &Position,
    goal: &str,
    away: usize,
    last_call: u64,
    steps: &mut Vec<Action>,
    rng: &mut SmallRng,
) -> Result<bool> {
    let mut at = start.clone();
    while steps.len() < 2 * away {
        let action = match steps.len() < away {
            _ if start.under_test.calls() >= last_call => None,
            true => at.random_action(rng)?,
            false => step_towards(&at, goal, rng)?,
        };
        let Some(action) = action else { return Ok(false) };
        steps.push(action.clone());
        let Some(next) = at.take(&action)? else { return Ok(false) };
        at = next;
    }
    can_play(at, steps)
}

fn step_towards(at: &Position, goal: &str, rng: &mut SmallRng) -> Result<Option<Action>> {
    let Some(&actor) = at.actors().choose(rng) else { return at.when_time_is_up() };
    let mut nearest: Option<(usize, Action)> = None;
    for play in at.known(actor, rng.random())?.moves.sample(rng, MOVES_COMPARED) {
        let distance = distance(goal, &appearance(&at.after(actor, play)?)?);
        if nearest.as_ref().is_none_or(|(least, _)| distance < *least) {
            nearest = Some((distance, Action::of(actor, play.clone())));
        }
    }
    Ok(nearest.map(|(_, action)| action))
}

fn can_play(mut at: Position, actions: &[Action]) -> Result<bool> {
    for action in actions {
        let Some(action) = at.adapt(action)? else { return Ok(false) };
        let Some(next) = at.take(&action)? else { return Ok(false) };
        at = next;
    }
    Ok(true)
}

fn appearance(position: &Position) -> Result<String> {
    match position.abilities().positions {
        Positions::Whole | Positions::Partial => position.text(Viewer::Referee),
        Positions::None => position.json(Viewer::Referee),
    }
}

/// How many runs of three bytes are in one text and not in the other.
fn distance(one: &str, other: &str) -> usize {
    let mut surplus = HashMap::<&[u8], isize>::new();
    for (text, sign) in [(one, 1), (other, -1)] {
        text.as_bytes().windows(3).for_each(|run| *surplus.entry(run).or_default() += sign);
    }
    surplus.into_values().map(isize::unsigned_abs).sum()
}
