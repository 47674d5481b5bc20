//! Turns the host's pointers into Rust values, and results into statuses.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parlor_abi::{self as abi, Out, State, Status, Text};

use super::script;
use crate::error::{Error, Result};
use crate::game::{Game, Match, Parsed, Setup, Viewer};

/// Runs `body`, and hands the host its output or its error.
///
/// # Safety
/// `out` is the valid output of the current call.
pub unsafe fn respond<T: AsRef<[u8]>>(out: *const Out, body: impl FnOnce() -> Result<T>) -> Status {
    let panicked = |_| Err(Error::Fault("the JavaScript interpreter panicked".into()));
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(panicked);
    // SAFETY: the caller's promise. The host copies the bytes during the call.
    unsafe {
        let out = &*out;
        match result {
            Ok(output) => {
                let output = output.as_ref();
                if !output.is_empty() {
                    (out.write)(out.host, output.as_ptr(), output.len());
                }
                abi::OK
            }
            Err(error) => {
                (out.explain)(out.host, error.message().as_ptr(), error.message().len());
                match error {
                    Error::Invalid(_) => abi::INVALID,
                    Error::Illegal(_) => abi::ILLEGAL,
                    _ => abi::FAULT,
                }
            }
        }
    }
}

/// Asks the script a question about a state, and writes what `finish` makes of the answer.
///
/// # Safety
/// `state` and `out` are the valid arguments of the current call.
pub unsafe fn ask_then<T: PartialEq + Send, U: AsRef<[u8]>>(
    state: State,
    out: *const Out,
    question: impl Fn(&Game, &Parsed) -> Result<T>,
    finish: impl FnOnce(T) -> U,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        let state = slice(state.data, state.size);
        respond(out, || script()?.call(|game| question(game, &*game.parse(state)?)).map(finish))
    }
}

/// Like [`ask_then`], for an answer that is written as it is.
///
/// # Safety
/// As for [`ask_then`].
pub unsafe fn ask<T: PartialEq + Send + AsRef<[u8]>>(
    state: State,
    out: *const Out,
    question: impl Fn(&Game, &Parsed) -> Result<T>,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe { ask_then(state, out, question, |answer| answer) }
}

/// # Safety
/// `data` points at `count` items that outlive `'a`, or `count` is 0.
pub unsafe fn slice<'a, T>(data: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data, count) } }
}

/// # Safety
/// `text` points at bytes that outlive `'a`.
pub unsafe fn bytes<'a>(text: Text) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { slice(text.data, text.size) }
}

/// # Safety
/// `text` is valid.
pub unsafe fn string(text: Text) -> String {
    // SAFETY: the caller's promise.
    String::from_utf8_lossy(unsafe { bytes(text) }).into_owned()
}

pub fn viewer(code: u32) -> Viewer {
    match code {
        abi::REFEREE => Viewer::Referee,
        seat if (seat as usize) < abi::MAX_SEATS => Viewer::Seat(seat as usize),
        _ => Viewer::Spectator,
    }
}

pub fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

/// # Safety
/// `raw` and all that it points to are valid.
pub unsafe fn setup(raw: *const abi::Setup) -> Setup {
    // SAFETY: the caller's promise covers every pointer that is followed here.
    unsafe {
        let raw = &*raw;
        let seats = (raw.seats as usize).clamp(1, abi::MAX_SEATS);
        let options = slice(raw.options, raw.option_count as usize);
        Setup {
            rules_version: raw.rules_version,
            seats,
            options: options.iter().map(|&value| string(value)).collect(),
            position: string(raw.position),
            series: raw.r#match.as_ref().map(|series| Match {
                format: series.format,
                target: series.target,
                game_number: series.game_number,
                scores: series.scores[..seats].to_vec(),
                carry: string(series.carry),
            }),
        }
    }
}
