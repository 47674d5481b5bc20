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
    for _ in 0..TRIES {
        if current.random_play(max_steps as usize, &mut context.rng, |_| Ok(()))?.is_over() {
            return Ok(());
        }
    }
    let moves = if current.abilities().text_moves { " of listed and proposed moves" } else { "" };
    bail!(
        "none of {TRIES} random games{moves} from here ended within {max_steps} steps\n\
         hint:    if the game is meant to be that long, raise --max-steps"
    )
}
