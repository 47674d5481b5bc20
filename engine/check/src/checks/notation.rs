//! Checks that a written move parses back to the same move.

use anyhow::{Result, anyhow, ensure};
use parlor_core::error::Quoted;
use parlor_core::rules::{Turn, Viewer};
use parlor_plugins::Actor;

use super::{Check, CheckContext, Frequency};
use crate::runner::Label;

pub(crate) const CHECK: Check = Check {
    name: "notation",
    promise: "moves and chance outcomes survive writing and parsing",
    frequency: Frequency::Often,
    run,
};

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    for (actor, code) in context.moves()? {
        let mover = if let Actor::Seat(seat) = actor { Some(Viewer::Seat(seat)) } else { None };
        for viewer in mover.filter(|_| context.game.hidden).into_iter().chain([Viewer::Referee]) {
            let text = current.write(actor, code, viewer)?;
            let written = format_args!("{code} of {} is written {}", Label(actor), Quoted(&text));
            ensure!(!text.is_empty() && text.trim() == text, "{written}, which nobody can type");
            let read = (current.parse(actor, &text)?)
                .map_err(|why| anyhow!("{written}, which parse_move() refuses: {why}"))?;
            // Several codes may mean the same, as two orders of the dice do.
            let possible = !matches!(current.turn, Turn::Chance(count) if read >= count);
            let same = read == code
                || possible && current.try_apply(actor, read)? == current.try_apply(actor, code)?;
            ensure!(same, "{written}, which parse_move() reads as {read}");
        }
    }
    Ok(())
}
