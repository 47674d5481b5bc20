//! Checks that the playout extension only reaches results that the rules allow.

use anyhow::{Context, Result, ensure};
use parlor_plugins::{Playout, Score};
use rand::RngExt;

use super::{Check, CheckContext, Frequency};
use crate::describe::Label;
use crate::runner::{LOOKING_AHEAD, Position};
use crate::wire::Action;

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
            if playout.score.is_none() {
                ensure!(!frontier.is_empty(), "{what} goes on, though every game ends by then");
                continue;
            }
            ensure!(ended.contains(&playout), "{what} ends {}, which no game does", Label(playout));
        }
        let ahead = || format!("{LOOKING_AHEAD} {} more steps", steps + 1);
        let Some(next) = successors(&frontier).with_context(ahead)? else { break };
        frontier = next;
    }
    Ok(())
}

/// Every position that is one step further, or `None` if there are too many to list.
fn successors<'a>(positions: &[Position<'a>]) -> Result<Option<Vec<Position<'a>>>> {
    let mut steps = Vec::new();
    for position in positions {
        if position.phase.is_timed() && position.waited_for().is_empty() {
            steps.push((position, Action::Expire));
            continue;
        }
        for actor in position.actors() {
            let listed = position.listed(actor)?;
            steps.extend(listed.moves.into_iter().map(|play| (position, Action::of(actor, play))));
            if steps.len() > MAX_POSITIONS || !listed.is_complete {
                return Ok(None);
            }
        }
    }
    steps.into_iter().map(|(position, action)| position.take(&action)).collect()
}
