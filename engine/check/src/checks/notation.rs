//! Checks that a written move parses back to the same move.

use anyhow::{Result, anyhow, bail, ensure};
use parlor_core::rules::{Turn, Viewer};
use parlor_plugins::{Actor, Move};

use super::{Check, CheckContext, Frequency};
use crate::describe::{Label, Quoted};
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: "notation",
    promise: "moves and chance outcomes survive writing and parsing",
    frequency: Frequency::Often,
    run,
};

fn run(context: &mut CheckContext) -> Result<()> {
    let moves = context.moves()?;
    moves.iter().try_for_each(|(actor, play)| reads_back(context.current, *actor, play))
}

/// Checks what the mover and the referee are told of a legal move.
pub(super) fn reads_back(at: &Position, actor: Actor, play: &Move) -> Result<()> {
    let is_hidden = at.under_test.library.description().hidden;
    let mover = if let Actor::Seat(seat) = actor { Some(Viewer::Seat(seat)) } else { None };
    for viewer in mover.filter(|_| is_hidden).into_iter().chain([Viewer::Referee]) {
        let text = at.write(actor, play, viewer)?;
        let written =
            format_args!("{} of {} is written {}", Label(play), Label(actor), Quoted(&text));
        ensure!(!text.is_empty() && text.trim() == text, "{written}, which nobody can type");
        let read = (at.parse(actor, &text)?)
            .map_err(|why| anyhow!("{written}, which parse_move() refuses: {why}"))?;
        // Several codes may mean the same, as two orders of the dice do.
        let is_possible =
            !matches!((&at.turn, &read), (Turn::Chance(count), Move::Code(code)) if code >= count);
        if read == *play
            || is_possible && at.try_apply(actor, &read)? == at.try_apply(actor, play)?
        {
            continue;
        }
        ensure!(at.has_text_moves(actor), "{written}, which parse_move() reads as {}", Label(read));
        match at.try_apply(actor, &read)? {
            Ok(_) => {
                bail!("{written}, which leads to another state, so the game cannot be replayed")
            }
            Err(why) => bail!("{written}, which play() refuses: {why}"),
        }
    }
    Ok(())
}
