//! Checks what happens when a seat's clock or a phase's time runs out.

use anyhow::{Context, Result, bail};
use parlor_core::rules::{Seat, Viewer};
use parlor_plugins::Actor;

use super::{Check, CheckContext, Frequency, forfeit, notation};
use crate::describe::{Label, Quoted};
use crate::runner::{LOOKING_AHEAD, Position};
use crate::wire::Action;

pub(crate) const CHECK: Check = Check {
    name: super::TIMING,
    promise: "when time runs out, the game moves on by its rules",
    frequency: Frequency::Often,
    run,
};

/// The engine plays no more default moves than this in a phase whose time is up.
const MAX_LATE_MOVES: usize = 256;

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    if !current.abilities().timing {
        return Ok(());
    }
    for seat in context.sample_of(2, current.waited_for().iter().collect()) {
        check_clock(context, seat)?;
    }
    check_end_of_phase(current)
}

fn check_clock(context: &mut CheckContext, seat: Seat) -> Result<()> {
    let (current, actor) = (context.current, Actor::Seat(seat));
    if let Some(text) = current.default_move(seat)? {
        current.take(&Action::DefaultMove(seat))?;
        let play = current.parse(actor, &text)??;
        current.write(actor, &play, Viewer::Spectator)?;
        return notation::reads_back(current, actor, &play);
    }
    let Some(next) = current.time_out(seat)? else { return Ok(()) };
    forfeit::check_departure(current, &next, seat, &mut context.rng)
        .with_context(|| format!("after time_out(seat {seat})"))?;
    if let Some(other) = next.waited_for().iter().next() {
        anyhow::ensure!(
            next.forfeit(other)?.is_some(),
            "play goes on after time_out(seat {seat}), but forfeit(seat {other}) then leaves the result \
             to the engine, which would count seat {seat} among the winners\n\
             hint:    a game that plays on without a seat also needs forfeit()"
        );
    }
    Ok(())
}

/// Does what the engine does when the phase's time is up, until it is another phase or chance's turn.
fn check_end_of_phase(start: &Position) -> Result<()> {
    let (mut at, mut steps) = (start.clone(), Vec::new());
    while at.phase.number == start.phase.number
        && let Some(action) = at.when_time_is_up()?
    {
        if steps.len() == MAX_LATE_MOVES {
            bail!(
                "the time of phase {} {} is up, but after {MAX_LATE_MOVES} default moves it still \
                 waits for {}",
                at.phase.number,
                Quoted(&at.phase_name),
                Label(at.waited_for())
            );
        }
        let next = at.take(&action).map_err(|why| match &steps[..] {
            [] => why,
            steps => why.context(format!("{LOOKING_AHEAD} {}", Label(steps))),
        });
        let Some(next) = next? else { break };
        steps.push(format!("({})", at.step(action)?));
        at = next;
    }
    Ok(())
}
