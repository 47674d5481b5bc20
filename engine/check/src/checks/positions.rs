//! Checks that a game can be resumed from its written position.

use anyhow::{Result, anyhow, bail, ensure};
use parlor_core::error::Quoted;
use parlor_core::rules::{Setup, Turn, Viewer};
use parlor_plugins::Actor;

use super::context::ensure_equal;
use super::{Check, CheckContext, Frequency};
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: "positions",
    promise: "a game resumes from its written position, and goes on alike",
    frequency: Frequency::Often,
    run,
};

/// Something that a written position leaves out may only matter a few moves later.
const STEPS_COMPARED: usize = 6;

fn run(context: &mut CheckContext) -> Result<()> {
    let position = context.current.text(Viewer::Referee)?;
    ensure!(!position.is_empty(), "write_position() writes nothing for the referee");
    let setup = Setup { position, ..context.history.setup.clone() };
    let resumed = format!("resumed from {}", Quoted(&setup.position));
    let mut copy = match Position::start(context.current.under_test, &setup)? {
        Ok(copy) => copy,
        Err(_) if context.current.is_over() => return Ok(()),
        Err(why) => bail!("start() refuses the position {}: {why}", Quoted(&setup.position)),
    };
    if context.current.actors() == [Actor::Chance] {
        copy = catch_up(copy, context.current)?;
    }
    // The states may differ, say in a last move that is kept only to be shown.
    let (mut original, mut since) = (context.current.clone(), String::new());
    for _ in 0..STEPS_COMPARED {
        if original.state == copy.state {
            break;
        }
        let differs = |what| format!("{resumed}{since}, the game has {what}");
        ensure_equal(
            &turn_without_reason(&original),
            &turn_without_reason(&copy),
            differs("another turn or result"),
        )?;
        let positions = (original.text(Viewer::Referee)?, copy.text(Viewer::Referee)?);
        ensure_equal(&positions.0, &positions.1, differs("another position"))?;
        ensure_equal(&moves(&original)?, &moves(&copy)?, differs("other moves"))?;
        let Some((actor, code)) = original.random_step(&mut context.rng)? else { break };
        let text = original.write(actor, code, Viewer::Referee)?;
        let read = match actor {
            Actor::Chance => code,
            Actor::Seat(_) => (copy.parse(actor, &text)?)
                .map_err(|why| anyhow!("{resumed}{since}, the game refuses {text}: {why}"))?,
        };
        (original, copy) = (original.after(actor, code)?, copy.after(actor, read)?);
        since += &format!(", then {text}");
    }
    Ok(())
}

/// A session never waits at a chance step, so a notation need not distinguish "has chosen to roll"
/// from "may roll". Such a position resumes one move early, and this plays that move.
fn catch_up<'a>(copy: Position<'a>, original: &Position) -> Result<Position<'a>> {
    let position = original.text(Viewer::Referee)?;
    for actor in copy.turn.movers().iter().map(Actor::Seat) {
        for code in copy.codes(actor)?.0 {
            let next = copy.after(actor, code)?;
            if next.turn == original.turn && next.text(Viewer::Referee)? == position {
                return Ok(next);
            }
        }
    }
    Ok(copy)
}

/// The turn, without the reason of a result, whose wording may differ.
fn turn_without_reason(position: &Position) -> Turn {
    let mut turn = position.turn.clone();
    if let Turn::Over(result) = &mut turn {
        result.reason.clear();
    }
    turn
}

fn moves(position: &Position) -> Result<Vec<String>> {
    let mut moves = Vec::new();
    for actor in position.turn.movers().iter().map(Actor::Seat) {
        for code in position.codes(actor)?.0 {
            moves.push(position.write(actor, code, Viewer::Referee)?);
        }
    }
    moves.sort();
    Ok(moves)
}
