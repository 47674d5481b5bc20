//! Checks that a game can always end.
//!
//! Random play can last long in a correct game, so one long game proves nothing. A position fails
//! only if each of several games from it passes the step limit.

use anyhow::{Result, bail};

use super::{Check, CheckContext, Frequency};

pub(crate) const CHECK: Check =
    Check { name: "ending", promise: "a game can always end", frequency: Frequency::Last, run };

const TRIES: usize = 8;

fn run(context: &mut CheckContext) -> Result<()> {
    let (current, max_steps) = (context.current, context.max_steps);
    if current.is_over() {
        return Ok(());
    }
    for _ in 0..TRIES {
        for position in current.random_play(&mut context.rng).take(max_steps as usize) {
            if position?.is_over() {
                return Ok(());
            }
        }
    }
    bail!(
        "none of {TRIES} random games from here ended within {max_steps} steps; \
         if the game is meant to be that long, raise --max-steps"
    )
}
