//! The extensions that serve bots.

use parlor_abi::{self as abi, Out, State, Status};

use super::boundary::with_game;
use super::calls::mover;
use super::text_moves::lines;
use crate::{Effort, Game, Seat, Seats, Verdict};

pub unsafe extern "C" fn evaluate<G: Game>(state: State, level: u32, out: *const Out) -> Status {
    let body = |game: G| Ok(doubles(game.evaluate(effort(level)).unwrap_or_default()));
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

pub unsafe extern "C" fn worth<G: Game>(
    state: State,
    seat: u32,
    ending: *const abi::Turn,
    out: *const Out,
) -> Status {
    // SAFETY: the host lends `ending` for the call.
    let ending = unsafe { &*ending };
    let body = |game: G| Ok(doubles(game.worth(seat as Seat, Seats(ending.seats), &ending.points)));
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

pub unsafe extern "C" fn advise<G: Game>(
    state: State,
    seat: u32,
    level: u32,
    noise: u64,
    verdict: *mut u32,
    out: *const Out,
) -> Status {
    // SAFETY: the host lends `verdict` to this call alone.
    let verdict = unsafe { &mut *verdict };
    let body = |game: G| {
        let (seat, effort) = (mover(&game, seat)?, effort(level));
        if let Some(text) = G::TEXT_MOVES {
            let Some(advice) = (text.advise)(&game, seat, effort, noise) else {
                return Ok(Vec::new());
            };
            *verdict = verdict_code(advice.verdict);
            let line = |(text, value)| format!("{value:?} {text}");
            return lines(advice.moves.into_iter().map(line)).map(String::into_bytes);
        }
        let Some(advice) = game.advise(seat, effort, noise) else { return Ok(Vec::new()) };
        *verdict = verdict_code(advice.verdict);
        let choice = |(play, value): (G::Move, f64)| [play.into(), value.to_bits()];
        Ok(advice.moves.into_iter().flat_map(choice).flat_map(u64::to_ne_bytes).collect())
    };
    // SAFETY: the host's arguments are valid for the call.
    unsafe { with_game(state, out, body) }
}

fn verdict_code(verdict: Verdict) -> u32 {
    match verdict {
        Verdict::Estimate => abi::VERDICT_ESTIMATE,
        Verdict::Won => abi::VERDICT_WON,
        Verdict::Lost => abi::VERDICT_LOST,
        Verdict::Drawn => abi::VERDICT_DRAWN,
        Verdict::Unknown => abi::VERDICT_UNKNOWN,
    }
}

fn effort(level: u32) -> Effort {
    match level {
        abi::EFFORT_CASUAL => Effort::Casual,
        abi::EFFORT_QUICK => Effort::Quick,
        _ => Effort::Strong,
    }
}

fn doubles(values: impl IntoIterator<Item = f64>) -> Vec<u8> {
    values.into_iter().flat_map(f64::to_ne_bytes).collect()
}
