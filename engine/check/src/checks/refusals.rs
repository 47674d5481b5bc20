//! Checks that a move that is not listed as legal is refused.

use anyhow::{Result, bail, ensure};
use parlor_core::rules::{State, Turn, Viewer};
use parlor_plugins::{Actor, Move};
use rand::seq::IndexedRandom;

use super::{Check, CheckContext, Frequency, garbage};
use crate::describe::{Label, Quoted};
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: "refusals",
    promise: "a move that is not listed is refused, whatever its code or text",
    frequency: Frequency::Often,
    run,
};

/// Earlier moves were legal once, so they are the likeliest to slip through.
const EARLIER_MOVES: usize = 8;

fn run(context: &mut CheckContext) -> Result<()> {
    let (current, moves) = (context.current, context.moves()?);
    // The engine reads an order itself.
    if matches!(current.turn, Turn::Shuffle(_)) {
        return Ok(());
    }
    let earlier = || context.history.past.iter().rev().take(EARLIER_MOVES).map(|(_, step)| step);
    for actor in context.actors() {
        let (listed, rng) = (current.listed(actor)?, &mut context.rng);
        let mut texts: Vec<String> = earlier().map(|step| step.text.clone()).collect();
        let own: Vec<&Move> = moves.iter().filter(|it| it.0 == actor).map(|it| &it.1).collect();
        if let Some(valid) = own.choose(rng) {
            texts.extend(garbage::texts(&current.write(actor, valid, Viewer::Referee)?, rng));
        }
        // The engine itself keeps chance within its range.
        let is_complete = listed.is_complete && actor != Actor::Chance;
        if current.has_text_moves(actor) {
            // These hold the seat's proposed moves, and the moves of other seats.
            texts.extend(moves.iter().filter_map(|(_, play)| garbage::text_of(play)));
            texts.extend(
                listed
                    .moves
                    .last()
                    .and_then(garbage::text_of)
                    .iter()
                    .flat_map(|it| garbage::neighbours(it)),
            );
            check_texts(current, actor, is_complete.then_some(&listed.moves), &texts)?;
            continue;
        }
        let is_wrongly_accepted = |play: &Move| -> Result<bool> {
            let is_unlisted = actor != Actor::Chance && !listed.moves.contains(play);
            Ok(is_unlisted && current.try_apply(actor, play)?.is_ok() && is_complete)
        };
        let played = earlier().filter_map(|step| Some(step.action.as_move()?.1.clone()));
        let played = played.filter(|play| matches!(play, Move::Code(_)));
        for play in garbage::codes(&listed.moves, rng).into_iter().chain(played) {
            let call = format_args!("apply({}, {})", Label(actor), Label(&play));
            ensure!(!is_wrongly_accepted(&play)?, "{call} accepts a move that is not listed");
        }
        for text in texts {
            let Ok(play) = current.parse(actor, &text)? else { continue };
            let read = format_args!("{} is read as {}", Quoted(&text), Label(&play));
            ensure!(!is_wrongly_accepted(&play)?, "{read} and played, but is not listed");
        }
    }
    Ok(())
}

/// Plays each text. If there is a `complete` list, a text that is accepted must be on it.
fn check_texts(
    at: &Position,
    actor: Actor,
    complete: Option<&Vec<Move>>,
    texts: &[String],
) -> Result<()> {
    for text in texts {
        let play = Move::Text(text.trim().into());
        if complete.is_some_and(|listed| listed.contains(&play)) {
            continue;
        }
        let Ok(state) = at.try_apply(actor, &play)? else { continue };
        if let Some(listed) = complete
            && !is_another_spelling(at, actor, (&play, &state), listed)?
        {
            bail!(
                "play({}, {}) accepts a move that is not listed, though list() says that it has \
                 them all\nhint:    list the move, refuse it, or say that the list has only examples",
                Label(actor),
                Label(play)
            );
        }
    }
    Ok(())
}

/// Whether a move is written as a listed one, or has the effect of one.
fn is_another_spelling(
    at: &Position,
    actor: Actor,
    (play, state): (&Move, &State),
    listed: &[Move],
) -> Result<bool> {
    if listed.contains(&Move::Text(at.write(actor, play, Viewer::Referee)?.into())) {
        return Ok(true);
    }
    for other in listed {
        if at.try_apply(actor, other)?.as_ref() == Ok(state) {
            return Ok(true);
        }
    }
    Ok(false)
}
