use anyhow::{Result, ensure};
use parlor_core::rules::{Turn, Viewer};

use super::probe::alike;
use super::{Check, Probe, When};
use crate::examiner::Who;

pub const CHECK: Check = Check {
    name: "views",
    promise: "views are well formed, within their caps, and alike for all unless the game is hidden",
    when: When::Often,
    run,
};

/// The library itself refuses a view that is too long, is no JSON or holds a control character.
fn run(probe: &mut Probe) -> Result<()> {
    let here = probe.here;
    if let Turn::Over(result) = &here.turn {
        ensure!(!result.reason.trim().is_empty(), "turn() does not say why the game is over");
    }
    let moves = probe.moves()?;
    let view = |viewer| -> Result<_> {
        here.board(viewer)?;
        let write = |&(actor, code): &_| here.write(actor, code, viewer);
        let moves = moves.iter().map(write).collect::<Result<Vec<_>>>()?;
        Ok((here.json(viewer)?, here.text(viewer)?, moves))
    };
    let whole = view(Viewer::Referee)?;
    for viewer in probe.viewers() {
        let (json, position, moves) = view(viewer)?;
        here.scene(viewer, &[])?;
        if !probe.game.hidden {
            let differs = |function| {
                format!("the game is not hidden, but {function}() differs for {}", Who(viewer))
            };
            alike(&whole.0, &json, differs("write_json"))?;
            alike(&whole.1, &position, differs("write_position"))?;
            alike(&whole.2, &moves, differs("write_move"))?;
        }
    }
    Ok(())
}
