use anyhow::{Result, anyhow, bail, ensure};
use parlor_core::error::Quoted;
use parlor_core::rules::{Setup, Turn, Viewer};
use parlor_plugins::Actor;

use super::probe::alike;
use super::{Check, Probe, When};
use crate::examiner::Position;

pub const CHECK: Check = Check {
    name: "positions",
    promise: "a game resumes from its written position, and goes on alike",
    when: When::Often,
    run,
};

/// What a position leaves out may only show some moves later.
const STEPS_COMPARED: usize = 6;

fn run(probe: &mut Probe) -> Result<()> {
    let position = probe.here.text(Viewer::Referee)?;
    ensure!(!position.is_empty(), "write_position() writes nothing for the referee");
    let setup = Setup { position, ..probe.trail.setup.clone() };
    let resumed = format!("resumed from {}", Quoted(&setup.position));
    let mut copy = match Position::start(probe.here.subject, &setup)? {
        Ok(copy) => copy,
        Err(_) if probe.here.is_over() => return Ok(()),
        Err(why) => bail!("start() refuses the position {}: {why}", Quoted(&setup.position)),
    };
    if probe.here.actors() == [Actor::Chance] {
        copy = caught_up(copy, probe.here)?;
    }
    // The states may differ, say in a last move that is kept only to be shown.
    let (mut original, mut since) = (probe.here.clone(), String::new());
    for _ in 0..STEPS_COMPARED {
        if original.state == copy.state {
            break;
        }
        let differs = |what| format!("{resumed}{since}, the game has {what}");
        alike(&course(&original), &course(&copy), differs("another turn or result"))?;
        let positions = (original.text(Viewer::Referee)?, copy.text(Viewer::Referee)?);
        alike(&positions.0, &positions.1, differs("another position"))?;
        alike(&moves(&original)?, &moves(&copy)?, differs("other moves"))?;
        let Some((actor, code)) = original.pick(&mut probe.noise)? else { break };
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

/// A session never rests before a draw, so a notation need not tell "has chosen to roll" from
/// "may roll". Such a position resumes one move early.
fn caught_up<'a>(copy: Position<'a>, original: &Position) -> Result<Position<'a>> {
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

/// The turn, without the wording of a result.
fn course(position: &Position) -> Turn {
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
