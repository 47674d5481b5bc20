//! Checks that a game does not leak secrets. A secret is whatever `sample()` replaces.

use anyhow::{Result, ensure};
use parlor_core::rules::{MAX_PICKS, Phase, Scene, SeatRole, Seats, Teams, Turn, Viewer};
use parlor_plugins::Actor;
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::{Check, CheckContext, Frequency, garbage, secret_history};
use crate::describe::{Label, ensure_equal};
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: super::SECRETS,
    promise: "nothing that a viewer gets depends on what is secret from them",
    frequency: Frequency::Often,
    run,
};

const MOVES_WRITTEN: usize = 16;

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    if !context.game.hidden || current.under_test.evidence.borrow().lacks_sample {
        return Ok(());
    }
    let referee_view = current.sample(Viewer::Referee, context.rng.random())?;
    ensure!(
        referee_view.state == current.state,
        "sample() changes the state for the referee, who sees all"
    );
    let outcomes = secret_history::outcomes(context)?;
    let viewers = context.viewers();
    // Comparing what a viewer is told of each move is slow, so it is done for few viewers.
    let readers =
        context.sample_of(if current.actors() == [Actor::Chance] { 4 } else { 1 }, viewers.clone());
    for viewer in viewers {
        let (one, other) = context.rng.random();
        let sampled = current.sample(viewer, one)?;
        note_hidden_roles(current, &sampled, viewer)?;
        if sampled.state != current.state {
            current.under_test.evidence.borrow_mut().secret_made_up = true;
            compare_views(current, &sampled, viewer)?;
            compare_scenes(current, &sampled, viewer, &mut context.rng)?;
            compare_moves_and_refusals(current, &sampled, viewer, &mut context.rng)?;
        }
        ensure!(
            sampled.sample(viewer, other)?.state == current.sample(viewer, other)?.state,
            "sample() for {} depends on the secrets that it replaces, not on the noise alone",
            Label(viewer)
        );
    }
    for viewer in readers {
        secret_history::check(current, &outcomes, viewer, context.rng.random())?;
    }
    Ok(())
}

/// Notes whether the sample made up a role that the viewer is not told.
fn note_hidden_roles(current: &Position, sampled: &Position, viewer: Viewer) -> Result<()> {
    let (real, told) = (current.roles(Viewer::Referee)?, current.roles(viewer)?);
    let made_up = sampled.roles(Viewer::Referee)?;
    let mut evidence = current.under_test.evidence.borrow_mut();
    for (seat, role) in real.iter().enumerate() {
        if told.get(seat).unwrap_or(&SeatRole::default()) != role {
            evidence.role_withheld = true;
            evidence.role_made_up |= made_up.get(seat) != Some(role);
        }
    }
    Ok(())
}

fn leak_message(function: &str, viewer: Viewer) -> String {
    format!("{function}() tells {} a secret: it differs in a sampled state", Label(viewer))
}

fn compare_views(current: &Position, sampled: &Position, viewer: Viewer) -> Result<()> {
    let leak = |function| leak_message(function, viewer);
    let [real, made_up] = [current, sampled].map(|position| {
        let mut turn = position.turn.clone();
        // The teams are for the referee.
        if let Turn::Over(result) = &mut turn {
            result.teams = Teams::default();
        }
        turn
    });
    ensure_equal(&real, &made_up, leak("turn"))?;
    let [real, made_up] = [current, sampled].map(|position| {
        // A seat is told whether it may move itself, and nothing of the others.
        let own =
            if let Viewer::Seat(seat) = viewer { Seats::NONE.with(seat) } else { Seats::NONE };
        let optional = position.phase.optional & own;
        (Phase { optional, ..position.phase }, position.phase_name.clone())
    });
    ensure_equal(&real, &made_up, leak("phase"))?;
    ensure_equal(&current.roles(viewer)?, &sampled.roles(viewer)?, leak("roles"))?;
    ensure_equal(&current.text(viewer)?, &sampled.text(viewer)?, leak("write_position"))?;
    ensure_equal(&current.json(viewer)?, &sampled.json(viewer)?, leak("write_json"))?;
    ensure_equal(&current.board(viewer)?, &sampled.board(viewer)?, leak("write_board"))
}

/// Compares the scenes along one random sequence of the viewer's picks.
fn compare_scenes(
    current: &Position,
    sampled: &Position,
    viewer: Viewer,
    rng: &mut SmallRng,
) -> Result<()> {
    let is_to_move = current.may_move(viewer);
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
        Viewer::Seat(seat) if current.may_move(viewer) => Actor::Seat(seat),
        _ => return Ok(()),
    };
    let (functions, listed) = (current.functions(actor), current.listed(actor)?);
    ensure_equal(&listed, &sampled.listed(actor)?, leak_message(functions.list, viewer))?;
    // A bot is given a sample, so what is proposed there must be legal in the real game too.
    let mut tried = sampled.known(actor, rng.random())?.moves.split_off(listed.moves.len());
    tried.truncate(MOVES_WRITTEN);
    let mut valid = tried.first().and_then(garbage::text_of).unwrap_or_default();
    for play in listed.moves.sample(rng, MOVES_WRITTEN) {
        valid = current.write(actor, play, viewer)?;
        let leak = leak_message(functions.write, viewer);
        ensure_equal(&valid, &sampled.write(actor, play, viewer)?, leak)?;
    }
    tried.extend(
        garbage::codes(&listed.moves, rng).into_iter().filter(|_| !current.has_text_moves(actor)),
    );
    for text in garbage::texts(&valid, rng) {
        let read = current.parse(actor, &text)?;
        ensure_equal(&read, &sampled.parse(actor, &text)?, leak_message("parse_move", viewer))?;
        tried.extend(read);
    }
    for play in tried {
        let [real, made_up] = [current, sampled].map(|position| {
            let answer = position.try_apply(actor, &play)?;
            anyhow::Ok(answer.map(|_| format!("{} is accepted", Label(&play))))
        });
        ensure_equal(&real?, &made_up?, leak_message(functions.apply, viewer))?;
    }
    Ok(())
}
