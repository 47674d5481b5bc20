//! The functions of the core table. Each relies on the promise of `parlor_game.h` that the host's
//! pointers are valid for the length of the call.

use parlor_abi::{self as abi, Out, State, Status, Text};

use super::boundary::{self, ask, ask_then, respond, string, viewer};
use super::script;
use crate::game::Turn;

pub unsafe extern "C" fn start(setup: *const abi::Setup, out: *const Out) -> Status {
    // SAFETY: the host's arguments are valid.
    unsafe {
        let setup = boundary::setup(setup);
        respond(out, || script()?.call(|game| game.start(&setup)))
    }
}

pub unsafe extern "C" fn turn(state: State, raw: *mut abi::Turn, out: *const Out) -> Status {
    // SAFETY: the host lends `raw` to this call alone.
    let raw = unsafe { &mut *raw };
    let finish = |turn: Turn| {
        *raw = turn.to_abi();
        if let Turn::Over { reason, .. } = turn { reason } else { String::new() }
    };
    // SAFETY: the host's arguments are valid.
    unsafe { ask_then(state, out, |game, state| game.turn(state).cloned(), finish) }
}

/// A seat's moves are text, so this and the next two are only for chance.
pub unsafe extern "C" fn apply(state: State, _: u32, outcome: u64, out: *const Out) -> Status {
    // SAFETY: the host's arguments are valid.
    unsafe { ask(state, out, |game, state| game.play_chance(state, outcome)) }
}

pub unsafe extern "C" fn parse_move(
    state: State,
    _: u32,
    text: Text,
    outcome: *mut u64,
    out: *const Out,
) -> Status {
    // SAFETY: the host lends `text`, and `outcome` to this call alone.
    let (text, outcome) = unsafe { (string(text), &mut *outcome) };
    let finish = |read| {
        *outcome = read;
        ""
    };
    // SAFETY: the host's arguments are valid.
    unsafe { ask_then(state, out, |game, state| game.read_chance(state, &text), finish) }
}

pub unsafe extern "C" fn write_move(
    state: State,
    _: u32,
    outcome: u64,
    to: u32,
    out: *const Out,
) -> Status {
    // SAFETY: the host's arguments are valid.
    unsafe { ask(state, out, |game, state| game.tell_chance(state, outcome, viewer(to))) }
}

pub unsafe extern "C" fn write_position(state: State, to: u32, out: *const Out) -> Status {
    // SAFETY: the host's arguments are valid.
    unsafe { ask(state, out, |game, state| game.position(state, viewer(to))) }
}

pub unsafe extern "C" fn write_json(state: State, to: u32, out: *const Out) -> Status {
    // SAFETY: the host's arguments are valid.
    unsafe { ask(state, out, |game, state| game.json(state, viewer(to))) }
}

pub unsafe extern "C" fn write_board(state: State, to: u32, out: *const Out) -> Status {
    // SAFETY: the host's arguments are valid.
    unsafe { ask(state, out, |game, state| game.board(state, viewer(to))) }
}

pub unsafe extern "C" fn forfeit(state: State, seat: u32, out: *const Out) -> Status {
    // SAFETY: the host's arguments are valid.
    unsafe { ask(state, out, |game, state| game.forfeit(state, seat as usize)) }
}

pub unsafe extern "C" fn carry(state: State, winners: u32, out: *const Out) -> Status {
    // SAFETY: the host's arguments are valid.
    unsafe { ask(state, out, |game, state| game.carry(state, winners)) }
}
