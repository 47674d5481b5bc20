//! Checks the moves and verdicts of the advise extension.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use parlor_core::rules::{Advice, Verdict};
use parlor_plugins::{Actor, Move};
use rand::RngExt;

use super::{Check, CheckContext, Frequency};
use crate::describe::Label;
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
    for actor in context.actors() {
        let Actor::Seat(seat) = actor else { continue };
        for effort in context.efforts() {
            let noise = context.rng.random();
            let what = format_args!("advise(seat {seat}, {}, {noise})", Label(effort));
            let advice = current
                .under_test
                .call(what, |game| game.advise(&current.state, seat, effort, noise))?;
            if let Some(advice) = advice {
                check(current, &advice, &what.to_string())?;
            }
        }
    }
    Ok(())
}

fn check(
    current: &Position,
    Advice { seat, moves, verdict }: &Advice<Move>,
    what: &str,
) -> Result<()> {
    let (actor, mut seen) = (Actor::Seat(*seat), HashSet::new());
    ensure!(moves.is_sorted_by(|one, next| one.1 >= next.1), "{what} is not the best first");
    for (play, _) in moves.iter().take(MOVES_PLAYED) {
        ensure!(seen.insert(play), "{what} names {} twice", Label(play));
        if let Err(why) = current.try_apply(actor, play)? {
            bail!("{what} names {}, which is refused: {why}", Label(play));
        }
    }
    // Whether the seat has won, if the move ends the game.
    let wins = |play: &Move| {
        anyhow::Ok(current.after(actor, play)?.turn.result().map(|it| it.winners.contains(*seat)))
    };
    match verdict {
        Verdict::Won => {
            ensure!(wins(&moves[0].0)? != Some(false), "{what} says won, but its move does not win")
        }
        Verdict::Lost | Verdict::Drawn => {
            for play in current.listed(actor)?.moves {
                let name = || current.name(actor, &play);
                ensure!(
                    wins(&play)? != Some(true),
                    "{what} says {}, but {} wins",
                    Label(verdict),
                    name()
                );
            }
        }
        Verdict::Estimate | Verdict::Unknown => {}
    }
    Ok(())
}
