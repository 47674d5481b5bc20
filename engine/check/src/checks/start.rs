//! Checks that `start()` either refuses a malformed position or option, or starts a working game.

use anyhow::{Context, Result};
use parlor_core::rules::{OptionKind, Setup, Viewer};
use rand::rngs::SmallRng;

use super::{Check, CheckContext, Frequency, garbage};
use crate::describe::Quoted;
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: super::START,
    promise: "any setup is refused, or gives a game that can be shown and played",
    frequency: Frequency::Sometimes,
    run,
};

const STEPS_PLAYED: usize = 4;

fn run(context: &mut CheckContext) -> Result<()> {
    let (current, setup, rng) = (context.current, context.history.setup, &mut context.rng);
    for position in garbage::texts(&current.text(Viewer::Referee)?, rng) {
        let setup = Setup { position, ..setup.clone() };
        if let Ok(started) = Position::start(current.under_test, &setup)? {
            play(started, rng)
                .with_context(|| format!("from the position {}", Quoted(&setup.position)))?;
        }
    }
    for spec in context.game.options.iter().filter(|spec| spec.kind == OptionKind::Text) {
        let texts = garbage::texts(setup.options.get(&spec.name).unwrap_or(&spec.default), rng);
        for value in texts.iter().filter_map(|text| spec.read(text).ok()) {
            let mut setup = setup.clone();
            setup.options.insert(spec.name.clone(), value.clone());
            Position::start(current.under_test, &setup)
                .and_then(|started| started.map_or(Ok(()), |started| play(started, rng)))
                .with_context(|| format!("with {}={}", spec.name, Quoted(&value)))?;
        }
    }
    Ok(())
}

fn play(started: Position, rng: &mut SmallRng) -> Result<()> {
    started.text(Viewer::Referee)?;
    started.json(Viewer::Referee)?;
    started.board(Viewer::Referee)?;
    started.random_play(STEPS_PLAYED, rng, |_| Ok(())).map(drop)
}
