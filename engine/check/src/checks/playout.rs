//! Checks that the playout extension only reaches results that the rules allow.

use anyhow::{Result, ensure};
use parlor_plugins::{Playout, Score};
use rand::RngExt;

use super::{Check, CheckContext, Frequency};
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: "playout",
    promise: "a playout ends as random play by the rules could",
    frequency: Frequency::Often,
    run,
};

/// A playout of a few steps is compared with every possible continuation, if there are few enough.
const MAX_STEPS: u32 = 3;
const MAX_POSITIONS: usize = 40;
const TRIES: usize = 4;

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    if !current.under_test.library.has_playout() {
        return Ok(());
    }
    let (mut frontier, mut ended) = (vec![current.clone()], Vec::new());
    for steps in 0..=MAX_STEPS {
        let scores = frontier.iter().filter_map(|position| Score::of(&position.turn));
        ended.extend(scores.map(|score| Playout { steps, score: Some(score) }));
        frontier.retain(|position| !position.is_over());
        for _ in 0..TRIES {
            let noise = context.rng.random();
            let what = format_args!("playout({noise}, {steps} steps)");
            let playout = current
                .under_test
                .call(what, |game| game.playout(&current.state, current.seats, noise, steps))?;
            let Some(Score { ending, points }) = playout.score else {
                ensure!(!frontier.is_empty(), "{what} goes on, though every game ends by then");
                continue;
            };
            ensure!(
                ended.contains(&playout),
                "{what} ends after {} with winners {:?} and points {:?}, which no game does",
                playout.steps,
                Vec::from_iter(ending.winners.iter()),
                &points[..current.seats]
            );
        }
        let Some(next) = successors(&frontier)? else { break };
        frontier = next;
    }
    Ok(())
}

/// Every position that is one step further, or `None` if there are too many.
fn successors<'a>(positions: &[Position<'a>]) -> Result<Option<Vec<Position<'a>>>> {
    let mut moves = Vec::new();
    for position in positions {
        for actor in position.actors() {
            let codes = position.codes(actor)?.0;
            moves.extend(codes.into_iter().map(|code| (position, actor, code)));
            if moves.len() > MAX_POSITIONS {
                return Ok(None);
            }
        }
    }
    moves.into_iter().map(|(position, actor, code)| position.after(actor, code).map(Some)).collect()
}
