//! Checks that a game can be resumed from its written position.

use anyhow::{Context, Result, anyhow, bail, ensure};
use parlor_core::rules::{Positions, Setup, Turn, Viewer};
use parlor_plugins::Actor;
use rand::rngs::SmallRng;

use super::{Check, CheckContext, Frequency};
use crate::describe::{Label, Quoted, ensure_equal};
use crate::runner::{LOOKING_AHEAD, Position};
use crate::wire::Action;

pub(crate) const CHECK: Check = Check {
    name: "positions",
    promise: "a game resumes from its written position, and goes on alike",
    frequency: Frequency::Often,
    run,
};

/// Something that a written position leaves out may only matter a few moves later.
const STEPS_COMPARED: usize = 6;

const PARTIAL_HINT: &str = "\
hint:    if positions leave out history on purpose, as FEN leaves out repetitions, declare them
         partial with the extension parlor.positions/1 (in a script, partialPositions: true)";
const NONE_HINT: &str =
    "hint:    if the game has no position text, say so with the extension parlor.positions/1";

fn run(context: &mut CheckContext) -> Result<()> {
    // That a seat has left is no part of a position, if it ended the game.
    let last_action = context.history.actions().last();
    if context.current.is_over() && last_action.is_some_and(|action| action.leaver().is_some()) {
        return Ok(());
    }
    check_resumes(context.current, context.history.setup, &mut context.rng)
}

pub(super) fn check_resumes(original: &Position, setup: &Setup, rng: &mut SmallRng) -> Result<()> {
    let kind = original.abilities().positions;
    if kind == Positions::None {
        return Ok(());
    }
    let position = original.text(Viewer::Referee)?;
    ensure!(!position.is_empty(), "write_position() writes nothing for the referee\n{NONE_HINT}");
    let setup = Setup { position, ..setup.clone() };
    let mut copy = match Position::start(original.under_test, &setup)? {
        Ok(copy) => copy,
        Err(_) if original.is_over() => return Ok(()),
        Err(why) => bail!("start() refuses the position {}: {why}", Quoted(&setup.position)),
    };
    if original.actors() == [Actor::Chance] {
        copy = catch_up(copy, original)?;
    }
    let resumed = format!("resumed from {}", Quoted(&setup.position));
    if kind == Positions::Whole {
        return compare_onward(original.clone(), copy, resumed, rng);
    }
    if !original.is_over() {
        let what = format_args!("{resumed}, the game has another position");
        ensure_equal(&setup.position, &copy.text(Viewer::Referee)?, what)?;
    }
    copy.random_play(1, rng, |_| Ok(())).map(drop).map_err(|why| why.context(resumed))
}

/// Plays the same steps in both games. The states may differ, say in a last move that is kept only
/// to be shown.
fn compare_onward<'a>(
    mut original: Position<'a>,
    mut copy: Position<'a>,
    mut resumed: String,
    rng: &mut SmallRng,
) -> Result<()> {
    for taken in 0..STEPS_COMPARED {
        if original.state == copy.state {
            break;
        }
        let [expected, found] = [&original, &copy].map(Outlook::of);
        expected?.ensure_same(&found?, &resumed).map_err(|why| anyhow!("{why}\n{PARTIAL_HINT}"))?;
        let Some(action) = original.random_action(rng)? else { break };
        let ahead = || format!("{LOOKING_AHEAD} {} more steps", taken + 1);
        let Some(next) = original.take(&action).with_context(ahead)? else { continue };
        let step = original.step(action)?;
        let action = match step.action {
            Action::Move(seat, _) => match copy.try_text(Actor::Seat(seat), &step.text)? {
                Ok((play, _)) => Action::Move(seat, play),
                Err(why) => bail!("{resumed}, the game refuses ({step}): {why}\n{PARTIAL_HINT}"),
            },
            ref action => action.clone(),
        };
        let Some(next_copy) = copy.take(&action)? else {
            bail!("{resumed}, the game does nothing at ({step})\n{PARTIAL_HINT}")
        };
        (original, copy) = (next, next_copy);
        resumed += &format!(", then ({step})");
    }
    Ok(())
}

/// What decides how a game goes on.
struct Outlook {
    turn: Turn,
    timing: String,
    position: String,
    moves: Vec<String>,
}

impl Outlook {
    fn of(position: &Position) -> Result<Self> {
        let mut moves = Vec::new();
        for actor in position.movers().iter().map(Actor::Seat) {
            let listed = position.listed(actor)?;
            for play in listed.moves.iter().filter(|_| !listed.are_examples) {
                moves.push(position.write(actor, play, Viewer::Referee)?);
            }
        }
        moves.sort();
        let (length, optional) = (position.phase.length, Label(position.phase.optional));
        let timing = format!("{length} ms long, and optional for {optional}");
        Ok(Self {
            turn: position.turn.clone(),
            timing,
            position: position.text(Viewer::Referee)?,
            moves,
        })
    }

    fn ensure_same(&self, other: &Self, resumed: &str) -> Result<()> {
        let differs = |what| format!("{resumed}, the game has {what}");
        let mut turn = other.turn.clone();
        // A reason's wording may differ.
        if let (Turn::Over(expected), Turn::Over(found)) = (&self.turn, &mut turn) {
            found.reason.clone_from(&expected.reason);
        }
        ensure_equal(&self.turn, &turn, differs("another turn or result"))?;
        ensure_equal(&self.timing, &other.timing, differs("another phase"))?;
        ensure_equal(&self.position, &other.position, differs("another position"))?;
        ensure_equal(&self.moves, &other.moves, differs("other moves"))
    }
}

/// A session never waits at a chance step, so a notation need not distinguish "has chosen to roll"
/// from "may roll". Such a position resumes one move early, and this plays that move.
fn catch_up<'a>(copy: Position<'a>, original: &Position) -> Result<Position<'a>> {
    let position = original.text(Viewer::Referee)?;
    for actor in copy.movers().iter().map(Actor::Seat) {
        for play in copy.listed(actor)?.moves {
            let next = copy.after(actor, &play)?;
            if next.turn == original.turn && next.text(Viewer::Referee)? == position {
                return Ok(next);
            }
        }
    }
    Ok(copy)
}
