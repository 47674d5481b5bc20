use anyhow::{Context, Result, ensure};
use parlor_core::rules::{Turn, Viewer};

use super::{Check, Probe, When};

pub const CHECK: Check = Check {
    name: super::FORFEIT,
    promise: "a seat that gives up does not win by it, and never moves again",
    when: When::Often,
    run,
};

const STEPS_PLAYED: usize = 16;

fn run(probe: &mut Probe) -> Result<()> {
    for seat in probe.stayers() {
        let Some(left) = probe.here.forfeit(seat)? else { continue };
        let after = || format!("after forfeit(seat {seat})");
        if let Turn::Over(result) = &left.turn {
            ensure!(!result.winners.contains(seat), "{}, that seat has won", after());
        }
        left.json(Viewer::Seat(seat)).with_context(after)?;
        left.text(Viewer::Referee).with_context(after)?;
        let onward = left.random_play(&mut probe.noise).take(STEPS_PLAYED);
        for position in [Ok(left.clone())].into_iter().chain(onward) {
            let moves_again = position.with_context(after)?.turn.movers().contains(seat);
            ensure!(!moves_again, "{}, that seat gets another turn", after());
        }
    }
    Ok(())
}
