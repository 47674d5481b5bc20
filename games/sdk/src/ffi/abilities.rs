//! The extensions for shuffles, standings and timing.

use parlor_abi::{self as abi, Out, State, Status};

use super::boundary::{self, viewer, with_game};
use crate::abilities::Role;
use crate::state::save;
use crate::{Game, Result, Seat, checks};

pub const fn shuffle<G: Game>() -> abi::Shuffle {
    abi::Shuffle { apply: Some(apply_shuffle::<G>), write: Some(write_shuffle::<G>) }
}

pub const fn standings<G: Game>() -> abi::Standings {
    let flags = if G::INFO.lowest_wins { abi::LOWEST_WINS } else { 0 };
    abi::Standings { flags, roles: Some(roles::<G>) }
}

pub const fn timing<G: Game>() -> abi::Timing {
    abi::Timing {
        phase: Some(phase::<G>),
        expire: Some(expire::<G>),
        default_move: Some(default_move::<G>),
        time_out: Some(time_out::<G>),
    }
}

fn checked_order<G: Game>(game: &G, order: &[u16]) -> Result<Vec<usize>> {
    checks::order(game, order.iter().map(|&place| place.into()).collect())
}

unsafe extern "C" fn apply_shuffle<G: Game>(
    state: State,
    order: *const u16,
    count: usize,
    out: *const Out,
) -> Status {
    // SAFETY: the host lends `order` for the call.
    let order = unsafe { boundary::slice(order, count) };
    let body = |mut game: G| {
        game.apply_shuffle(&checked_order(&game, order)?);
        Ok(save(&game))
    };
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

unsafe extern "C" fn write_shuffle<G: Game>(
    state: State,
    order: *const u16,
    count: usize,
    viewer_code: u32,
    out: *const Out,
) -> Status {
    // SAFETY: the host lends `order` for the call.
    let order = unsafe { boundary::slice(order, count) };
    let body = |game: G| Ok(game.write_shuffle(&checked_order(&game, order)?, viewer(viewer_code)));
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

unsafe extern "C" fn roles<G: Game>(state: State, viewer_code: u32, out: *const Out) -> Status {
    let body = |game: G| -> Result<String> {
        game.roles(viewer(viewer_code)).iter().map(Role::line).collect()
    };
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

unsafe extern "C" fn phase<G: Game>(state: State, raw: *mut abi::Phase, out: *const Out) -> Status {
    // SAFETY: the host lends `raw` to this call alone.
    let raw = unsafe { &mut *raw };
    let body = |game: G| {
        let phase = game.phase();
        (raw.number, raw.milliseconds) = (phase.number, phase.milliseconds);
        (raw.optional, raw.mid_turn) = (phase.optional.0, phase.mid_turn.0);
        Ok(phase.name)
    };
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

unsafe extern "C" fn expire<G: Game>(state: State, out: *const Out) -> Status {
    let body = |game: G| Ok(game.expire().map(|next| save(&next)).unwrap_or_default());
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

unsafe extern "C" fn default_move<G: Game>(state: State, seat: u32, out: *const Out) -> Status {
    let body =
        |game: G| Ok(game.default_move(game.turn().expect_seat(seat as Seat)?).unwrap_or_default());
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

unsafe extern "C" fn time_out<G: Game>(state: State, seat: u32, out: *const Out) -> Status {
    let body =
        |game: G| Ok(game.time_out(seat as Seat).map(|next| save(&next)).unwrap_or_default());
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}
