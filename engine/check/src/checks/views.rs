//! Checks the JSON, board, position and scene that each viewer gets.

use anyhow::{Result, ensure};
use parlor_core::rules::{Turn, Viewer};

use super::context::ensure_equal;
use super::{Check, CheckContext, Frequency};
use crate::runner::Label;

pub(crate) const CHECK: Check = Check {
    name: "views",
    promise: "views are well formed, within their caps, and alike for all unless the game is hidden",
    frequency: Frequency::Often,
    run,
};

/// `Library` already rejects a view that is too long, is invalid JSON or has a control character.
fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    if let Turn::Over(result) = &current.turn {
        ensure!(!result.reason.trim().is_empty(), "turn() does not say why the game is over");
    }
    let moves = context.moves()?;
    let view = |viewer| -> Result<_> {
        current.board(viewer)?;
        let write = |&(actor, code): &_| current.write(actor, code, viewer);
        let moves = moves.iter().map(write).collect::<Result<Vec<_>>>()?;
        Ok((current.json(viewer)?, current.text(viewer)?, moves))
    };
    let referee_view = view(Viewer::Referee)?;
    for viewer in context.viewers() {
        let (json, position, moves) = view(viewer)?;
        current.scene(viewer, &[])?;
        if !context.game.hidden {
            let differs = |function| {
                format!("the game is not hidden, but {function}() differs for {}", Label(viewer))
            };
            ensure_equal(&referee_view.0, &json, differs("write_json"))?;
            ensure_equal(&referee_view.1, &position, differs("write_position"))?;
            ensure_equal(&referee_view.2, &moves, differs("write_move"))?;
        }
    }
    Ok(())
}
