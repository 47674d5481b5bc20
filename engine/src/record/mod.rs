//! Sessions as files: the engine's own JSON record, and the formats that a game brings.
//!
//! A file is read by playing it again through the referee.

mod export;
mod import;
mod json;
mod replayer;
mod text;
mod translate;
mod verify;

pub(crate) use export::export;
pub(crate) use import::{File, Provenance, import};
pub use json::Record;
pub use verify::{Dice, Verified};

use crate::error::{Quoted, Reason, Refusal, Result, suggest};
use crate::rules::Description;

/// The format that every game has.
const JSON: &str = "json";

/// One of the game's own formats, from the way someone typed it.
fn own_format<'a>(game: &'a Description, typed: &str) -> Result<&'a str> {
    let formats = || game.record_formats.iter().map(String::as_str);
    formats().find(|format| *format == typed).ok_or_else(|| {
        let advice = suggest(typed, formats().chain([JSON]));
        Reason::InvalidField.because(format!(
            "{} has no format {}; {advice}",
            game.id,
            Quoted(typed)
        ))
    })
}

fn format_name(typed: &str) -> String {
    typed.trim().trim_start_matches('.').to_lowercase()
}

fn invalid(why: impl Into<String>) -> Refusal {
    Reason::InvalidRecord.because(why)
}

fn at_event(version: u64, why: impl std::fmt::Display) -> Refusal {
    invalid(format!("event {version}: {why}"))
}
