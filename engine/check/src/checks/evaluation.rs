//! Checks the values of the evaluate extension.

use anyhow::{Result, ensure};
use parlor_core::rules::{GameResult, Seats};

use super::{Check, CheckContext, Frequency};

pub(crate) const CHECK: Check = Check {
    name: "evaluation",
    promise: "each seat gets a finite value, and to win is worth no less than to lose",
    frequency: Frequency::Often,
    run,
};

fn run(context: &mut CheckContext) -> Result<()> {
    let (current, seats) = (context.current, context.current.seats);
    if current.is_over() {
        return Ok(());
    }
    for effort in context.efforts() {
        let what = format_args!("evaluate({effort:?})");
        current.under_test.call(what, |game| game.evaluate(&current.state, seats, effort))?;
    }
    for seat in context.active_seats() {
        let worth = |winners| {
            let (what, ending) =
                (format_args!("worth(seat {seat})"), GameResult::plain(winners, seats, ""));
            current.under_test.call(what, |game| game.worth(&current.state, seat, &ending))
        };
        worth(Seats::NONE)?;
        let (won, lost) = (worth(Seats::NONE.with(seat))?, worth(Seats::all(seats).without(seat))?);
        if let Some((won, lost)) = won.zip(lost) {
            ensure!(won >= lost, "worth(seat {seat}) is {won} for a win, but {lost} for a loss");
        }
    }
    Ok(())
}
