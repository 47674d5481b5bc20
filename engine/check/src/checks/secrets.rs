//! A game declares its secrets through `sample()`: whatever that makes up afresh is one.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use parlor_core::rules::{MAX_PICKS, Scene, Viewer};
use parlor_plugins::Actor;
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::probe::alike;
use super::{Check, Probe, When, garbage};
use crate::examiner::{Position, Who};

pub const CHECK: Check = Check {
    name: super::SECRETS,
    promise: "nothing that a viewer gets depends on what is secret from them",
    when: When::Often,
    run,
};

const MOVES_WRITTEN: usize = 16;

fn run(probe: &mut Probe) -> Result<()> {
    if !probe.game.hidden {
        return Ok(());
    }
    let here = probe.here;
    let whole = here.sample(Viewer::Referee, probe.noise.random())?;
    ensure!(whole.state == here.state, "sample() changes the state for the referee, who sees all");
    let outcomes = (probe.moves()?.into_iter())
        .map(|(actor, code)| Ok((actor, code, here.after(actor, code)?)))
        .collect::<Result<Vec<_>>>()?;
    for viewer in probe.viewers() {
        let (one, other) = probe.noise.random();
        let twin = here.sample(viewer, one)?;
        if twin.state != here.state {
            here.subject.found_secret.set(true);
            looks_alike(here, &twin, viewer)?;
            draws_alike(here, &twin, viewer, &mut probe.noise)?;
            answers_alike(here, &twin, viewer, &mut probe.noise)?;
        }
        ensure!(
            twin.sample(viewer, other)?.state == here.sample(viewer, other)?.state,
            "sample() for {} depends on the secrets that it replaces, not on the noise alone",
            Who(viewer)
        );
        moves_keep_secrets(here, &outcomes, viewer, one)?;
    }
    Ok(())
}

fn tells(function: &str, viewer: Viewer) -> String {
    format!("{function}() tells {} a secret: it differs in a sampled state", Who(viewer))
}

fn looks_alike(here: &Position, twin: &Position, viewer: Viewer) -> Result<()> {
    alike(&here.turn, &twin.turn, tells("turn", viewer))?;
    alike(&here.text(viewer)?, &twin.text(viewer)?, tells("write_position", viewer))?;
    alike(&here.json(viewer)?, &twin.json(viewer)?, tells("write_json", viewer))?;
    alike(&here.board(viewer)?, &twin.board(viewer)?, tells("write_board", viewer))
}

/// Along one random way through the viewer's picks.
fn draws_alike(
    here: &Position,
    twin: &Position,
    viewer: Viewer,
    noise: &mut SmallRng,
) -> Result<()> {
    let is_to_move = matches!(viewer, Viewer::Seat(seat) if here.turn.movers().contains(seat));
    let mut picks = Vec::new();
    loop {
        let draw = |at: &Position| -> Result<_> {
            Ok(at.scene(viewer, &picks)?.map(|scene| if is_to_move { scene } else { scene.idle() }))
        };
        let scene = draw(here)?;
        alike(&scene, &draw(twin)?, tells("draw", viewer))?;
        let next: Vec<&str> = scene.iter().flat_map(Scene::next).collect();
        match next.choose(noise) {
            Some(&id) if picks.len() < MAX_PICKS => picks.push(id.into()),
            _ => return Ok(()),
        }
    }
}

/// A seat to move also learns from its list of moves, and from being refused.
fn answers_alike(
    here: &Position,
    twin: &Position,
    viewer: Viewer,
    noise: &mut SmallRng,
) -> Result<()> {
    let actor = match viewer {
        Viewer::Seat(seat) if here.turn.movers().contains(seat) => Actor::Seat(seat),
        _ => return Ok(()),
    };
    let codes = here.codes(actor)?.0;
    alike(&codes, &twin.codes(actor)?.0, tells("legal_moves", viewer))?;
    let mut right = String::new();
    for &code in codes.sample(noise, MOVES_WRITTEN) {
        right = here.write(actor, code, viewer)?;
        alike(&right, &twin.write(actor, code, viewer)?, tells("write_move", viewer))?;
    }
    let mut wrong = garbage::codes(&codes, noise);
    for text in garbage::texts(&right, noise) {
        let read = here.parse(actor, &text)?;
        alike(&read, &twin.parse(actor, &text)?, tells("parse_move", viewer))?;
        wrong.extend(read);
    }
    for code in wrong {
        let refusals = (here.try_code(actor, code)?.err(), twin.try_code(actor, code)?.err());
        alike(&refusals.0, &refusals.1, tells("apply", viewer))?;
    }
    Ok(())
}

/// Two moves whose outcomes differ only in a secret must read alike, or the history tells it.
fn moves_keep_secrets(
    here: &Position,
    outcomes: &[(Actor, u64, Position)],
    viewer: Viewer,
    noise: u64,
) -> Result<()> {
    let mut seen = HashMap::new();
    for (actor, code, after) in outcomes {
        let text = here.write(*actor, *code, viewer)?;
        let key = (Who(*actor).to_string(), after.sample(viewer, noise)?.state);
        let (first_text, first) = seen.entry(key).or_insert((text.clone(), &after.state));
        if *first_text != text && **first != after.state {
            bail!(
                "write_move() tells {} a secret: {first_text:?} and {text:?} of {} differ only in \
                 what sample() hides",
                Who(viewer),
                Who(*actor)
            );
        }
    }
    Ok(())
}
