//! Looks at whether the order of a shuffle changes the game. The verdict waits for the last game.

use anyhow::Result;
use parlor_core::rules::Turn;

use super::{Check, CheckContext, Frequency};

pub(crate) const CHECK: Check = Check {
    name: super::SHUFFLES,
    promise: "what follows a shuffle depends on its order",
    frequency: Frequency::Often,
    run,
};

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    if matches!(current.turn, Turn::Shuffle(2..)) {
        let orders = context.moves()?;
        let states = orders.iter().map(|(actor, order)| Ok(current.after(*actor, order)?.state));
        let states = states.collect::<Result<Vec<_>>>()?;
        let mut evidence = current.under_test.evidence.borrow_mut();
        evidence.shuffled = true;
        evidence.order_mattered |= states.iter().any(|state| *state != states[0]);
    }
    Ok(())
}
