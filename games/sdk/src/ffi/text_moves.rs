//! The extension for games whose moves are text.

use parlor_abi::{self as abi, Out, State, Status};

use super::boundary::{self, viewer, with_game};
use super::calls::mover;
use crate::abilities::{Moves, TextMethods};
use crate::state::save;
use crate::{Game, Refusal, Result};

pub const fn table<G: Game>() -> abi::TextMoves {
    abi::TextMoves {
        list: Some(list::<G>),
        play: Some(play::<G>),
        write: Some(write::<G>),
        propose: Some(propose::<G>),
    }
}

fn methods<G: Game>() -> Result<TextMethods<G>> {
    G::TEXT_MOVES.ok_or_else(|| Refusal::fault("the game has no text moves"))
}

/// A line for each move. A line end inside a move would turn it into two.
pub fn lines(moves: impl IntoIterator<Item = String>) -> Result<String> {
    let line = |text: String| match text.contains(char::is_control) {
        true => Err(Refusal::fault(format!("the move {text:?} holds a control character"))),
        false => Ok(text + "\n"),
    };
    moves.into_iter().map(line).collect()
}

unsafe extern "C" fn list<G: Game>(
    state: State,
    seat: u32,
    are_examples: *mut u32,
    out: *const Out,
) -> Status {
    // SAFETY: the host lends `are_examples` to this call alone.
    let are_examples = unsafe { &mut *are_examples };
    let body = |game: G| {
        let moves = (methods()?.moves)(&game, mover(&game, seat)?);
        *are_examples = matches!(moves, Moves::Examples(_)).into();
        lines(moves.into_texts())
    };
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

unsafe extern "C" fn play<G: Game>(
    state: State,
    seat: u32,
    text: abi::Text,
    out: *const Out,
) -> Status {
    // SAFETY: the host lends `text` for the call.
    let text = unsafe { boundary::text(text) };
    let body = |mut game: G| {
        let seat = mover(&game, seat)?;
        (methods()?.play)(&mut game, seat, text?)?;
        Ok(save(&game))
    };
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

unsafe extern "C" fn write<G: Game>(
    state: State,
    seat: u32,
    text: abi::Text,
    viewer_code: u32,
    out: *const Out,
) -> Status {
    // SAFETY: the host lends `text` for the call.
    let text = unsafe { boundary::text(text) };
    let body =
        |game: G| Ok((methods()?.write)(&game, mover(&game, seat)?, text?, viewer(viewer_code)));
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

unsafe extern "C" fn propose<G: Game>(
    state: State,
    seat: u32,
    noise: u64,
    out: *const Out,
) -> Status {
    let body = |game: G| lines((methods()?.propose)(&game, mover(&game, seat)?, noise));
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}
