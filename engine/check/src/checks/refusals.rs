//! Checks that a move that is not listed as legal is refused.

use anyhow::{Result, ensure};
use parlor_core::error::Quoted;
use parlor_core::rules::Viewer;
use parlor_plugins::Actor;
use rand::seq::IndexedRandom;

use super::{Check, CheckContext, Frequency, garbage};
use crate::runner::Label;

pub(crate) const CHECK: Check = Check {
    name: "refusals",
    promise: "a move that is not listed is refused, whatever its code or text",
    frequency: Frequency::Often,
    run,
};

/// Earlier moves were legal once, so they are the likeliest to slip through.
const EARLIER_MOVES: usize = 8;

fn run(context: &mut CheckContext) -> Result<()> {
    let (current, rng) = (context.current, &mut context.rng);
    let earlier = || context.history.past.iter().rev().take(EARLIER_MOVES).map(|(_, step)| step);
    for actor in current.actors() {
        let (listed, has_more) = current.codes(actor)?;
        // The engine itself keeps chance within its range.
        let is_wrongly_accepted = |code| -> Result<bool> {
            let unlisted = actor != Actor::Chance && !listed.contains(&code);
            Ok(unlisted && current.try_apply(actor, code)?.is_ok() && !has_more)
        };
        let mut codes = garbage::codes(&listed, rng);
        codes.extend(earlier().filter_map(|step| Some(step.action.as_move()?.1)));
        for code in codes {
            let label = Label(actor);
            ensure!(
                !is_wrongly_accepted(code)?,
                "apply({label}, {code}) accepts a move that is not listed"
            );
        }
        let Some(&valid) = listed.choose(rng) else { continue };
        let mut texts = garbage::texts(&current.write(actor, valid, Viewer::Referee)?, rng);
        texts.extend(earlier().map(|step| step.text.clone()));
        for text in texts {
            let Ok(code) = current.parse(actor, &text)? else { continue };
            let text = Quoted(&text);
            ensure!(
                !is_wrongly_accepted(code)?,
                "{text} is read as {code} and played, but is not listed"
            );
        }
    }
    Ok(())
}
