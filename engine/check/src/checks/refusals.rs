use anyhow::{Result, ensure};
use parlor_core::error::Quoted;
use parlor_core::rules::Viewer;
use parlor_plugins::Actor;
use rand::seq::IndexedRandom;

use super::{Check, Probe, When, garbage};
use crate::examiner::Who;

pub const CHECK: Check = Check {
    name: "refusals",
    promise: "a move that is not listed is refused, whatever its code or text",
    when: When::Often,
    run,
};

/// Earlier moves were legal once, so they are the likeliest to slip through.
const EARLIER_MOVES: usize = 8;

fn run(probe: &mut Probe) -> Result<()> {
    let (here, noise) = (probe.here, &mut probe.noise);
    let earlier = || probe.trail.past.iter().rev().take(EARLIER_MOVES).map(|(_, step)| step);
    for actor in here.actors() {
        let (listed, has_more) = here.codes(actor)?;
        // The engine itself keeps chance within its range.
        let slips_through = |code| -> Result<bool> {
            let unlisted = actor != Actor::Chance && !listed.contains(&code);
            Ok(unlisted && here.try_code(actor, code)?.is_ok() && !has_more)
        };
        let mut codes = garbage::codes(&listed, noise);
        codes.extend(earlier().filter_map(|step| Some(step.action.as_move()?.1)));
        for code in codes {
            let who = Who(actor);
            ensure!(
                !slips_through(code)?,
                "apply({who}, {code}) accepts a move that is not listed"
            );
        }
        let Some(&right) = listed.choose(noise) else { continue };
        let mut texts = garbage::texts(&here.write(actor, right, Viewer::Referee)?, noise);
        texts.extend(earlier().map(|step| step.text.clone()));
        for text in texts {
            let Ok(code) = here.parse(actor, &text)? else { continue };
            let text = Quoted(&text);
            ensure!(
                !slips_through(code)?,
                "{text} is read as {code} and played, but is not listed"
            );
        }
    }
    Ok(())
}
