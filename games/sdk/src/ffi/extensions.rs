//! The tables that the host asks for by name.

use std::ffi::c_void;
use std::ptr;

use parlor_abi::{self as abi, Out, State, Status};

use super::boundary::{self, viewer, with_game};
use crate::Game;
use crate::state::save;

pub unsafe extern "C" fn find<G: Game>(name: abi::Text) -> *const c_void {
    // SAFETY: the host lends `name` for the call.
    match unsafe { boundary::text(name) } {
        Ok(abi::EXTENSION_SAMPLE) if G::INFO.hidden => {
            erase(const { &abi::Sample { sample: Some(sample::<G>) } })
        }
        _ => ptr::null(),
    }
}

fn erase<T>(table: &'static T) -> *const c_void {
    ptr::from_ref(table).cast()
}

unsafe extern "C" fn sample<G: Game>(
    state: State,
    reader: u32,
    noise: u64,
    out: *const Out,
) -> Status {
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, |game: G| Ok(save(&game.sample(viewer(reader), noise)))) }
}
