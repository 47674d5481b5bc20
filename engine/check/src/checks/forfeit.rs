//! Checks what happens after a seat gives up.

use anyhow::{Context, Result, ensure};
use parlor_core::rules::{Turn, Viewer};

use super::{Check, CheckContext, Frequency};

pub(crate) const CHECK: Check = Check {
    name: super::FORFEIT,
    promise: "a seat that gives up does not win by it, and never moves again",
    frequency: Frequency::Often,
    run,
};

const STEPS_PLAYED: usize = 16;

fn run(context: &mut CheckContext) -> Result<()> {
    for seat in context.active_seats() {
        let Some(forfeited) = context.current.forfeit(seat)? else { continue };
        let after = || format!("after forfeit(seat {seat})");
        if let Turn::Over(result) = &forfeited.turn {
            ensure!(!result.winners.contains(seat), "{}, that seat has won", after());
        }
        forfeited.json(Viewer::Seat(seat)).with_context(after)?;
        forfeited.text(Viewer::Referee).with_context(after)?;
        let onward = forfeited.random_play(&mut context.rng).take(STEPS_PLAYED);
        for position in [Ok(forfeited.clone())].into_iter().chain(onward) {
            let moves_again = position.with_context(after)?.turn.movers().contains(seat);
            ensure!(!moves_again, "{}, that seat gets another turn", after());
        }
    }
    Ok(())
}
