//! Checks that a game does not leak secrets. A secret is whatever `sample()` replaces.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use parlor_core::rules::{MAX_PICKS, Scene, Viewer};
use parlor_plugins::Actor;
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::context::ensure_equal;
use super::{Check, CheckContext, Frequency, garbage};
use crate::runner::{Label, Position};

pub(crate) const CHECK: Check = Check {
    name: super::SECRETS,
    promise: "nothing that a viewer gets depends on what is secret from them",
    frequency: Frequency::Often,
    run,
};

const MOVES_WRITTEN: usize = 16;

fn run(context: &mut CheckContext) -> Result<()> {
    if !context.game.hidden {
        return Ok(());
    }
    let current = context.current;
    let referee_view = current.sample(Viewer::Referee, context.rng.random())?;
    ensure!(
        referee_view.state == current.state,
        "sample() changes the state for the referee, who sees all"
    );
    let outcomes = (context.moves()?.into_iter())
        .map(|(actor, code)| Ok((actor, code, current.after(actor, code)?)))
        .collect::<Result<Vec<_>>>()?;
    for viewer in context.viewers() {
        let (one, other) = context.rng.random();
        let sampled = current.sample(viewer, one)?;
        if sampled.state != current.state {
            current.under_test.found_secret.set(true);
            compare_views(current, &sampled, viewer)?;
            compare_scenes(current, &sampled, viewer, &mut context.rng)?;
            compare_moves_and_refusals(current, &sampled, viewer, &mut context.rng)?;
        }
        ensure!(
            sampled.sample(viewer, other)?.state == current.sample(viewer, other)?.state,
            "sample() for {} depends on the secrets that it replaces, not on the noise alone",
            Label(viewer)
        );
        moves_keep_secrets(current, &outcomes, viewer, one)?;
    }
    Ok(())
}

fn leak_message(function: &str, viewer: Viewer) -> String {
    format!("{function}() tells {} a secret: it differs in a sampled state", Label(viewer))
}

fn compare_views(current: &Position, sampled: &Position, viewer: Viewer) -> Result<()> {
    ensure_equal(&current.turn, &sampled.turn, leak_message("turn", viewer))?;
    ensure_equal(
        &current.text(viewer)?,
        &sampled.text(viewer)?,
        leak_message("write_position", viewer),
    )?;
    ensure_equal(
        &current.json(viewer)?,
        &sampled.json(viewer)?,
        leak_message("write_json", viewer),
    )?;
    ensure_equal(
        &current.board(viewer)?,
        &sampled.board(viewer)?,
        leak_message("write_board", viewer),
    )
}

/// Compares the scenes along one random sequence of the viewer's picks.
fn compare_scenes(
    current: &Position,
    sampled: &Position,
    viewer: Viewer,
    rng: &mut SmallRng,
) -> Result<()> {
    let is_to_move = matches!(viewer, Viewer::Seat(seat) if current.turn.movers().contains(seat));
    let mut picks = Vec::new();
    loop {
        let draw = |at: &Position| -> Result<_> {
            Ok(at.scene(viewer, &picks)?.map(|scene| if is_to_move { scene } else { scene.idle() }))
        };
        let scene = draw(current)?;
        ensure_equal(&scene, &draw(sampled)?, leak_message("draw", viewer))?;
        let next: Vec<&str> = scene.iter().flat_map(Scene::next).collect();
        match next.choose(rng) {
            Some(&id) if picks.len() < MAX_PICKS => picks.push(id.into()),
            _ => return Ok(()),
        }
    }
}

/// Compares the legal moves and the refusals, which could also reveal a secret to the seat to move.
fn compare_moves_and_refusals(
    current: &Position,
    sampled: &Position,
    viewer: Viewer,
    rng: &mut SmallRng,
) -> Result<()> {
    let actor = match viewer {
        Viewer::Seat(seat) if current.turn.movers().contains(seat) => Actor::Seat(seat),
        _ => return Ok(()),
    };
    let codes = current.codes(actor)?.0;
    ensure_equal(&codes, &sampled.codes(actor)?.0, leak_message("legal_moves", viewer))?;
    let mut valid = String::new();
    for &code in codes.sample(rng, MOVES_WRITTEN) {
        valid = current.write(actor, code, viewer)?;
        ensure_equal(
            &valid,
            &sampled.write(actor, code, viewer)?,
            leak_message("write_move", viewer),
        )?;
    }
    let mut wrong = garbage::codes(&codes, rng);
    for text in garbage::texts(&valid, rng) {
        let read = current.parse(actor, &text)?;
        ensure_equal(&read, &sampled.parse(actor, &text)?, leak_message("parse_move", viewer))?;
        wrong.extend(read);
    }
    for code in wrong {
        let refusals =
            (current.try_apply(actor, code)?.err(), sampled.try_apply(actor, code)?.err());
        ensure_equal(&refusals.0, &refusals.1, leak_message("apply", viewer))?;
    }
    Ok(())
}

/// Two moves whose results differ only in a secret must be written alike for the viewer. Otherwise
/// the history of moves reveals the secret.
fn moves_keep_secrets(
    current: &Position,
    outcomes: &[(Actor, u64, Position)],
    viewer: Viewer,
    noise: u64,
) -> Result<()> {
    let mut seen = HashMap::new();
    for (actor, code, after) in outcomes {
        let text = current.write(*actor, *code, viewer)?;
        let key = (Label(*actor).to_string(), after.sample(viewer, noise)?.state);
        let (first_text, first) = seen.entry(key).or_insert((text.clone(), &after.state));
        if *first_text != text && **first != after.state {
            bail!(
                "write_move() tells {} a secret: {first_text:?} and {text:?} of {} differ only in \
                 what sample() hides",
                Label(viewer),
                Label(*actor)
            );
        }
    }
    Ok(())
}
