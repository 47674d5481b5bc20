//! Checks that every listed move and chance outcome can be played.

use std::collections::HashSet;

use anyhow::{Result, bail};
use parlor_core::rules::Viewer;

use super::{Check, CheckContext, Frequency};
use crate::runner::Label;

pub(crate) const CHECK: Check = Check {
    name: super::MOVES,
    promise: "every listed move and chance outcome can be played",
    frequency: Frequency::Often,
    run,
};

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    for actor in current.actors() {
        let mut seen = HashSet::new();
        if let Some(code) = current.codes(actor)?.0.into_iter().find(|&code| !seen.insert(code)) {
            bail!("legal_moves({}) lists {code} twice", Label(actor));
        }
    }
    for (actor, code) in context.moves()? {
        current.after(actor, code)?;
        current.write(actor, code, Viewer::Referee)?;
    }
    Ok(())
}
