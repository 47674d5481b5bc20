//! Checks that every listed or proposed move, and every chance outcome, can be played.

use std::collections::HashSet;

use anyhow::{Result, bail};
use parlor_core::rules::Viewer;
use parlor_plugins::Actor;

use super::{Check, CheckContext, Frequency};
use crate::describe::Label;

pub(crate) const CHECK: Check = Check {
    name: super::MOVES,
    promise: "every listed move and chance outcome can be played",
    frequency: Frequency::Often,
    run,
};

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    for actor in context.actors().into_iter().filter(|&actor| actor != Actor::Chance) {
        let (listed, mut seen) = (current.listed(actor)?.moves, HashSet::new());
        if let Some(play) = listed.iter().find(|&play| !seen.insert(play)) {
            let list = current.functions(actor).list;
            bail!("{list}({}) lists {} twice", Label(actor), current.name(actor, play));
        }
    }
    for (actor, play) in context.moves()? {
        current.after(actor, &play)?;
        current.write(actor, &play, Viewer::Referee)?;
    }
    Ok(())
}
