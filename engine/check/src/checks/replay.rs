use anyhow::{Context, Result, ensure};
use parlor_plugins::Actor;

use super::{Check, Probe, When};
use crate::examiner::Position;
use crate::wire::Action;

pub const CHECK: Check = Check {
    name: super::REPLAY,
    promise: "a game's written moves lead to the same states again, in any process",
    when: When::Last,
    run,
};

/// As the engine does from its log, which keeps moves as text and draws as numbers.
fn run(probe: &mut Probe) -> Result<()> {
    let mut again = Position::start(probe.here.subject, probe.trail.setup)?
        .context("start() refuses a setup that it accepted before")?;
    for (index, (before, step)) in probe.trail.past.iter().enumerate() {
        ensure!(again.state == before.state, "the state differs after {index} of the moves");
        let action = match step.action {
            Action::Move { seat, .. } => {
                let code = again.parse(Actor::Seat(seat), &step.text)?;
                Action::Move { seat, code: code.context("parse_move() refuses a written move")? }
            }
            action => action,
        };
        again = again.take(action)?.context("forfeit() no longer writes a state")?;
    }
    ensure!(again.state == probe.here.state, "the state differs after these moves");
    Ok(())
}
