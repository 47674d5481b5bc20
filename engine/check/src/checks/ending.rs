//! Random players can wander for long in a sound game, so one long game proves nothing. A
//! position fails when every one of several games from it goes on past the limit.

use anyhow::{Result, bail};

use super::{Check, Probe, When};

pub const CHECK: Check =
    Check { name: "ending", promise: "a game can always end", when: When::Last, run };

const TRIES: usize = 8;

fn run(probe: &mut Probe) -> Result<()> {
    let (here, most) = (probe.here, probe.max_steps);
    if here.is_over() {
        return Ok(());
    }
    for _ in 0..TRIES {
        for position in here.random_play(&mut probe.noise).take(most as usize) {
            if position?.is_over() {
                return Ok(());
            }
        }
    }
    bail!(
        "none of {TRIES} random games from here ended within {most} steps; \
         if the game is meant to be that long, raise --max-steps"
    )
}
