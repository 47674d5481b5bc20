//! Sessions as files: the engine's own JSON record, and the formats that a game brings.
//!
//! A file is read by playing it again through the referee.

#![warn(clippy::wildcard_enum_match_arm)]

mod export;
mod format;
mod import;
mod json;
mod records;
mod replayer;
mod translate;
mod verify;

pub use format::Record;
use parlor_core::error::{Quoted, Reason, Refusal, Result, suggest};
use parlor_core::rules::Description;
pub use records::ImportRequest;
pub(crate) use records::Records;
pub use verify::{Dice, Verified};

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
