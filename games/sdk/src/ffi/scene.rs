//! The two versions of the extension for scenes.

use parlor_abi::{self as abi, Out, State, Status};

use super::boundary::{self, respond, viewer, with_game};
use crate::{Game, Result, Scene};

/// With `PLAIN`, the scene has only the lines of the first version, for an older host.
pub unsafe extern "C" fn draw<G: Game, const PLAIN: bool>(
    state: State,
    viewer_code: u32,
    picks: *const abi::Text,
    pick_count: usize,
    out: *const Out,
) -> Status {
    let write = |scene: Scene| if PLAIN { scene.plain() } else { scene }.to_string();
    // SAFETY: the host's arguments are valid for the call.
    unsafe {
        let picks = boundary::slice(picks, pick_count).iter().map(|&pick| boundary::text(pick));
        with_game(state, out, |game: G| {
            let scene = game.scene(viewer(viewer_code), &picks.collect::<Result<Vec<_>>>()?);
            Ok(scene.map(write).unwrap_or_default())
        })
    }
}

pub unsafe extern "C" fn pictures<G: Game>(out: *const Out) -> Status {
    let body = || {
        let pictures = G::pictures();
        Ok(abi::scene::write_pictures(pictures.iter().map(|(id, svg)| (&id[..], &svg[..]))))
    };
    // SAFETY: the host's argument is valid for the call.
    unsafe { respond(out, body) }
}
