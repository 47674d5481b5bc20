use std::collections::HashSet;

use anyhow::{Result, ensure};
use parlor_core::rules::{Advice, Verdict};
use parlor_plugins::Actor;
use rand::RngExt;

use super::{Check, Probe, When};
use crate::examiner::Position;

pub const CHECK: Check = Check {
    name: "advice",
    promise: "advised moves are legal and the best is first, and no next move belies a verdict",
    when: When::Often,
    run,
};

/// As many as a bot passes on.
const MOVES_PLAYED: usize = parlor_core::bot::MAX_RANKED_MOVES;

fn run(probe: &mut Probe) -> Result<()> {
    let here = probe.here;
    for seat in here.turn.movers().iter() {
        for effort in probe.efforts() {
            let noise = probe.noise.random();
            let what = format_args!("advise(seat {seat}, {effort:?}, {noise})");
            let advice =
                here.subject.call(what, |game| game.advise(&here.state, seat, effort, noise))?;
            if let Some(advice) = advice {
                check(here, &advice, &what.to_string())?;
            }
        }
    }
    Ok(())
}

fn check(here: &Position, Advice { seat, moves, verdict }: &Advice<u64>, what: &str) -> Result<()> {
    let (actor, mut seen) = (Actor::Seat(*seat), HashSet::new());
    ensure!(moves.is_sorted_by(|one, next| one.1 >= next.1), "{what} is not the best first");
    for &(code, _) in moves.iter().take(MOVES_PLAYED) {
        ensure!(seen.insert(code), "{what} names {code} twice");
        ensure!(here.try_code(actor, code)?.is_ok(), "{what} names {code}, which is refused");
    }
    // Whether the seat has won, if the move ends the game.
    let wins = |code| {
        anyhow::Ok(here.after(actor, code)?.turn.result().map(|it| it.winners.contains(*seat)))
    };
    match verdict {
        Verdict::Won => {
            ensure!(wins(moves[0].0)? != Some(false), "{what} says won, but its move does not win")
        }
        Verdict::Lost | Verdict::Drawn => {
            for code in here.codes(actor)?.0 {
                ensure!(wins(code)? != Some(true), "{what} says {verdict:?}, but {code} wins");
            }
        }
        Verdict::Estimate | Verdict::Unknown => {}
    }
    Ok(())
}
