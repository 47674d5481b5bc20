//! Checks the JSON, board, position, roles and scene that each viewer gets.

use anyhow::{Result, ensure};
use parlor_core::rules::{Turn, Viewer};

use super::{Check, CheckContext, Frequency, plain_forms};
use crate::describe::{Label, ensure_equal};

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
        let write = |(actor, play): &_| current.write(*actor, play, viewer);
        let moves = moves.iter().map(write).collect::<Result<Vec<_>>>()?;
        Ok((current.json(viewer)?, current.text(viewer)?, current.roles(viewer)?, moves))
    };
    let mut shared = view(Viewer::Referee)?;
    // The referee is told the order of a shuffle, which nobody else ever is.
    if matches!(current.turn, Turn::Shuffle(_)) {
        shared.3 = view(Viewer::Spectator)?.3;
    }
    for viewer in context.viewers() {
        let (json, position, roles, texts) = view(viewer)?;
        current.scene(viewer, &[])?.iter().try_for_each(plain_forms::check)?;
        if context.game.hidden {
            continue;
        }
        let differs = |function| {
            format!("the game is not hidden, but {function}() differs for {}", Label(viewer))
        };
        ensure_equal(&shared.0, &json, differs("write_json"))?;
        ensure_equal(&shared.1, &position, differs("write_position"))?;
        ensure_equal(&shared.2, &roles, differs("roles"))?;
        if let Some(&(actor, _)) = moves.first() {
            ensure_equal(&shared.3, &texts, differs(current.functions(actor).write))?;
        }
    }
    Ok(())
}
