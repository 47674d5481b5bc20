//! Checks that a result agrees with the game's teams.

use anyhow::{Result, ensure};
use parlor_core::rules::{Seats, Turn};

use super::{Check, CheckContext, Frequency};
use crate::describe::Label;

pub(crate) const CHECK: Check = Check {
    name: "standings",
    promise: "the seats of a team win and lose together",
    frequency: Frequency::Often,
    run,
};

fn run(context: &mut CheckContext) -> Result<()> {
    let Turn::Over(result) = &context.current.turn else { return Ok(()) };
    // A team may play on without a seat that has left, and win.
    let playing = Seats::all(context.current.seats) - context.history.gone();
    for seat in result.winners.iter() {
        let losers = (result.teams.of(seat) & playing) - result.winners;
        ensure!(
            losers.is_empty(),
            "seat {seat} wins, but not {}, in the same team according to roles()",
            Label(losers)
        );
    }
    let is_one_team =
        result.teams.members() == Seats::all(context.current.seats) && result.teams.count() == 1;
    ensure!(
        !is_one_team || result.all_lost || !result.winners.is_empty(),
        "all the seats are one team, but turn() ends the game as a draw\n\
         hint:    if they lost, answer PARLOR_TURN_ALL_LOST (in a script, allLost: true)"
    );
    Ok(())
}
