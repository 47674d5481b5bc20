//! Checks the values of the evaluate extension.

use anyhow::{Result, ensure};
use parlor_core::rules::{GameResult, Seats};

use super::{Check, CheckContext, Frequency};
use crate::describe::Label;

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
        let what = format_args!("evaluate({})", Label(effort));
        current.under_test.call(what, |game| game.evaluate(&current.state, seats, effort))?;
    }
    for seat in context.active_seats() {
        let worth = |ending: GameResult| {
            let what = format_args!("worth(seat {seat})");
            current.under_test.call(what, |game| game.worth(&current.state, seat, &ending))
        };
        let teams = current.teams()?;
        let given_up = GameResult::given_up(seat, Seats::all(seats), &teams, seats, "");
        worth(current.agreed(Seats::NONE))?;
        let won = worth(current.agreed(teams.of(seat)))?;
        let lost = worth(given_up.worth(1, current.abilities().lowest_wins))?;
        if let Some((won, lost)) = won.zip(lost) {
            ensure!(won >= lost, "worth(seat {seat}) is {won} for a win, but {lost} for a loss");
        }
    }
    Ok(())
}
