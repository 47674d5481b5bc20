use anyhow::{Context, Result};
use parlor_core::error::Quoted;
use parlor_core::rules::{OptionKind, Setup, Viewer};
use rand::rngs::SmallRng;

use super::{Check, Probe, When, garbage};
use crate::examiner::Position;

pub const CHECK: Check = Check {
    name: super::START,
    promise: "any setup is refused, or gives a game that can be shown and played",
    when: When::Sometimes,
    run,
};

const STEPS_PLAYED: usize = 4;

fn run(probe: &mut Probe) -> Result<()> {
    let (here, setup, noise) = (probe.here, probe.trail.setup, &mut probe.noise);
    for position in garbage::texts(&here.text(Viewer::Referee)?, noise) {
        let setup = Setup { position, ..setup.clone() };
        if let Ok(begun) = Position::start(here.subject, &setup)? {
            play(begun, noise).with_context(|| format!("from {:?}", setup.position))?;
        }
    }
    for spec in probe.game.options.iter().filter(|spec| spec.kind == OptionKind::Text) {
        let texts = garbage::texts(setup.options.get(&spec.name).unwrap_or(&spec.default), noise);
        for value in texts.iter().filter_map(|text| spec.read(text).ok()) {
            let mut setup = setup.clone();
            setup.options.insert(spec.name.clone(), value.clone());
            Position::start(here.subject, &setup)
                .and_then(|begun| begun.map_or(Ok(()), |begun| play(begun, noise)))
                .with_context(|| format!("with {}={}", spec.name, Quoted(&value)))?;
        }
    }
    Ok(())
}

fn play(begun: Position, noise: &mut SmallRng) -> Result<()> {
    begun.text(Viewer::Referee)?;
    begun.json(Viewer::Referee)?;
    begun.board(Viewer::Referee)?;
    begun.random_play(noise).take(STEPS_PLAYED).try_for_each(|position| position.map(drop))
}
