//! Checks the moves and verdicts of the advise extension.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use parlor_core::rules::{Advice, Verdict};
use parlor_plugins::Actor;
use rand::RngExt;

use super::{Check, CheckContext, Frequency};
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: "advice",
    promise: "advised moves are legal and the best is first, and no next move belies a verdict",
    frequency: Frequency::Often,
    run,
};

/// Only the moves that a bot would return are tried.
const MOVES_PLAYED: usize = parlor_core::bot::MAX_RANKED_MOVES;

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    for seat in current.turn.movers().iter() {
        for effort in context.efforts() {
            let noise = context.rng.random();
            let what = format_args!("advise(seat {seat}, {effort:?}, {noise})");
            let advice = current
                .under_test
                .call(what, |game| game.advise(&current.state, seat, effort, noise))?;
            if let Some(Advice { seat, moves, verdict }) = advice {
                let code = |(play, value)| {
                    if let parlor_plugins::Move::Code(code) = play {
                        Some((code, value))
                    } else {
                        None
                    }
                };
                let advice =
                    Advice { seat, moves: moves.into_iter().filter_map(code).collect(), verdict };
                check(current, &advice, &what.to_string())?;
            }
        }
    }
    Ok(())
}

fn check(
    current: &Position,
    Advice { seat, moves, verdict }: &Advice<u64>,
    what: &str,
) -> Result<()> {
    let (actor, mut seen) = (Actor::Seat(*seat), HashSet::new());
    ensure!(moves.is_sorted_by(|one, next| one.1 >= next.1), "{what} is not the best first");
    for &(code, _) in moves.iter().take(MOVES_PLAYED) {
        ensure!(seen.insert(code), "{what} names {code} twice");
        ensure!(current.try_apply(actor, code)?.is_ok(), "{what} names {code}, which is refused");
    }
    // Whether the seat has won, if the move ends the game.
    let wins = |code| {
        anyhow::Ok(current.after(actor, code)?.turn.result().map(|it| it.winners.contains(*seat)))
    };
    match verdict {
        Verdict::Won => {
            ensure!(wins(moves[0].0)? != Some(false), "{what} says won, but its move does not win")
        }
        Verdict::Lost | Verdict::Drawn => {
            for code in current.codes(actor)?.0 {
                ensure!(wins(code)? != Some(true), "{what} says {verdict:?}, but {code} wins");
            }
        }
        Verdict::Estimate | Verdict::Unknown => {}
    }
    Ok(())
}
