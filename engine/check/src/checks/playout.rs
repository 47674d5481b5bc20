use anyhow::{Result, ensure};
use parlor_plugins::{Playout, Score};
use rand::RngExt;

use super::{Check, Probe, When};
use crate::examiner::Position;

pub const CHECK: Check = Check {
    name: "playout",
    promise: "a playout ends as random play by the rules could",
    when: When::Often,
    run,
};

/// A short playout is compared with every way that the game can go, while those are few.
const MOST_STEPS: u32 = 3;
const MOST_POSITIONS: usize = 40;
const TRIES: usize = 4;

fn run(probe: &mut Probe) -> Result<()> {
    let here = probe.here;
    if !here.subject.library.has_playout() {
        return Ok(());
    }
    let (mut frontier, mut ended) = (vec![here.clone()], Vec::new());
    for steps in 0..=MOST_STEPS {
        let scores = frontier.iter().filter_map(|position| Score::of(&position.turn));
        ended.extend(scores.map(|score| Playout { steps, score: Some(score) }));
        frontier.retain(|position| !position.is_over());
        for _ in 0..TRIES {
            let noise = probe.noise.random();
            let what = format_args!("playout({noise}, {steps} steps)");
            let playout = here
                .subject
                .call(what, |game| game.playout(&here.state, here.seats, noise, steps))?;
            let Some(Score { winners, points }) = playout.score else {
                ensure!(!frontier.is_empty(), "{what} goes on, though every game ends by then");
                continue;
            };
            ensure!(
                ended.contains(&playout),
                "{what} ends after {} with winners {:?} and points {:?}, which no game does",
                playout.steps,
                Vec::from_iter(winners.iter()),
                &points[..here.seats]
            );
        }
        let Some(next) = successors(&frontier)? else { break };
        frontier = next;
    }
    Ok(())
}

/// `None` if there are too many.
fn successors<'a>(positions: &[Position<'a>]) -> Result<Option<Vec<Position<'a>>>> {
    let mut moves = Vec::new();
    for position in positions {
        for actor in position.actors() {
            let codes = position.codes(actor)?.0;
            moves.extend(codes.into_iter().map(|code| (position, actor, code)));
            if moves.len() > MOST_POSITIONS {
                return Ok(None);
            }
        }
    }
    moves.into_iter().map(|(position, actor, code)| position.after(actor, code).map(Some)).collect()
}
