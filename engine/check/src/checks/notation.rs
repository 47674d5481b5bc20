use anyhow::{Result, anyhow, ensure};
use parlor_core::error::Quoted;
use parlor_core::rules::{Turn, Viewer};
use parlor_plugins::Actor;

use super::{Check, Probe, When};
use crate::examiner::Who;

pub const CHECK: Check = Check {
    name: "notation",
    promise: "moves and chance outcomes survive writing and parsing",
    when: When::Often,
    run,
};

fn run(probe: &mut Probe) -> Result<()> {
    let here = probe.here;
    for (actor, code) in probe.moves()? {
        let mover = if let Actor::Seat(seat) = actor { Some(Viewer::Seat(seat)) } else { None };
        for viewer in mover.filter(|_| probe.game.hidden).into_iter().chain([Viewer::Referee]) {
            let text = here.write(actor, code, viewer)?;
            let written = format_args!("{code} of {} is written {}", Who(actor), Quoted(&text));
            ensure!(!text.is_empty() && text.trim() == text, "{written}, which nobody can type");
            let read = (here.parse(actor, &text)?)
                .map_err(|why| anyhow!("{written}, which parse_move() refuses: {why}"))?;
            // Several codes may mean the same, as two orders of the dice do.
            let possible = !matches!(here.turn, Turn::Chance(count) if read >= count);
            let same = read == code
                || possible && here.try_code(actor, read)? == here.try_code(actor, code)?;
            ensure!(same, "{written}, which parse_move() reads as {read}");
        }
    }
    Ok(())
}
