//! Checks what happens after a seat gives up.

use anyhow::{Context, Result, ensure};
use parlor_core::rules::{GameResult, Seat, Turn, Viewer};
use rand::rngs::SmallRng;

use super::{Check, CheckContext, Frequency};
use crate::describe::Label;
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: super::FORFEIT,
    promise: "a seat that gives up does not win by it, and never moves again",
    frequency: Frequency::Often,
    run,
};

const STEPS_PLAYED: usize = 16;

fn run(context: &mut CheckContext) -> Result<()> {
    for seat in context.active_seats() {
        let Some(next) = context.current.forfeit(seat)? else { continue };
        check_departure(context.current, &next, seat, &mut context.rng)
            .with_context(|| format!("after forfeit(seat {seat})"))?;
    }
    Ok(())
}

/// Checks the position after a seat has given up or run out of time.
pub(super) fn check_departure(
    before: &Position,
    after: &Position,
    seat: Seat,
    rng: &mut SmallRng,
) -> Result<()> {
    if let Turn::Over(result) = &after.turn {
        check_result(before, result, seat)?;
    }
    after.json(Viewer::Seat(seat))?;
    after.text(Viewer::Referee)?;
    let stays_out = |position: &Position| {
        ensure!(!position.movers().contains(seat), "that seat gets another turn");
        Ok(())
    };
    stays_out(after)?;
    after.random_play(STEPS_PLAYED, rng, stays_out).map(drop)
}

fn check_result(before: &Position, result: &GameResult, seat: Seat) -> Result<()> {
    ensure!(!result.winners.contains(seat), "that seat has won");
    let partners = before.teams()?.of(seat) & result.teams.of(seat) & result.winners;
    ensure!(partners.is_empty(), "its own team has won, with {}", Label(partners));
    for winner in result.winners.iter().filter(|_| before.abilities().lowest_wins) {
        let (own, theirs) = (result.points[seat], result.points[winner]);
        ensure!(
            own >= theirs,
            "that seat scores {own} and the winning seat {winner} scores {theirs}, though the lowest \
             score wins"
        );
    }
    Ok(())
}
