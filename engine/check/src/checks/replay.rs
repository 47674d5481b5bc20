//! Checks that replaying a game's written moves reaches the same states.

use anyhow::{Context, Result, ensure};
use parlor_plugins::Actor;

use super::{Check, CheckContext, Frequency};
use crate::runner::Position;
use crate::wire::Action;

pub(crate) const CHECK: Check = Check {
    name: super::REPLAY,
    promise: "a game's written moves lead to the same states again, in any process",
    frequency: Frequency::Last,
    run,
};

/// Replays as the engine does from its log, which has moves as text and draws as numbers.
fn run(context: &mut CheckContext) -> Result<()> {
    let mut again = Position::start(context.current.under_test, context.history.setup)?
        .context("start() refuses a setup that it accepted before")?;
    for (index, (before, step)) in context.history.past.iter().enumerate() {
        ensure!(again.state == before.state, "the state differs after {index} of the moves");
        let action = match step.action {
            Action::Move(seat, _) => {
                let play = again.parse(Actor::Seat(seat), &step.text)?;
                Action::Move(seat, play.context("parse_move() refuses a written move")?)
            }
            ref action => action.clone(),
        };
        let next = again.take(&action)?;
        again = next.with_context(|| format!("the game no longer does anything at ({step})"))?;
    }
    ensure!(again.state == context.current.state, "the state differs after these moves");
    Ok(())
}
