use anyhow::{Result, ensure};
use parlor_core::rules::{GameResult, Seats};

use super::{Check, Probe, When};

pub const CHECK: Check = Check {
    name: "evaluation",
    promise: "each seat gets a finite value, and to win is worth no less than to lose",
    when: When::Often,
    run,
};

fn run(probe: &mut Probe) -> Result<()> {
    let (here, seats) = (probe.here, probe.here.seats);
    if here.is_over() {
        return Ok(());
    }
    for effort in probe.efforts() {
        let what = format_args!("evaluate({effort:?})");
        here.subject.call(what, |game| game.evaluate(&here.state, seats, effort))?;
    }
    for seat in probe.stayers() {
        let worth = |winners| {
            let (what, ending) =
                (format_args!("worth(seat {seat})"), GameResult::plain(winners, seats, ""));
            here.subject.call(what, |game| game.worth(&here.state, seat, &ending))
        };
        worth(Seats::NONE)?;
        let (won, lost) = (worth(Seats::NONE.with(seat))?, worth(Seats::all(seats).without(seat))?);
        if let Some((won, lost)) = won.zip(lost) {
            ensure!(won >= lost, "worth(seat {seat}) is {won} for a win, but {lost} for a loss");
        }
    }
    Ok(())
}
