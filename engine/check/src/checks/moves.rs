use std::collections::HashSet;

use anyhow::{Result, bail};
use parlor_core::rules::Viewer;

use super::{Check, Probe, When};
use crate::examiner::Who;

pub const CHECK: Check = Check {
    name: super::MOVES,
    promise: "every listed move and chance outcome can be played",
    when: When::Often,
    run,
};

fn run(probe: &mut Probe) -> Result<()> {
    let here = probe.here;
    for actor in here.actors() {
        let mut seen = HashSet::new();
        if let Some(code) = here.codes(actor)?.0.into_iter().find(|&code| !seen.insert(code)) {
            bail!("legal_moves({}) lists {code} twice", Who(actor));
        }
    }
    for (actor, code) in probe.moves()? {
        here.after(actor, code)?;
        here.write(actor, code, Viewer::Referee)?;
    }
    Ok(())
}
