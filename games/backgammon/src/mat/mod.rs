//! Jellyfish `.mat` match files. The left column is seat 0.
//!
//! To read a file, `row` parses each line, `file` collects the lines into games, and `replay`
//! plays each game by the rules.

mod columns;
mod file;
mod import;
mod match_state;
mod replay;
mod row;
mod write;

pub use import::read;
pub use write::write;

use std::fmt::Display;

use parlor_sdk::Refusal;

fn refuse(line: u32, why: impl Display) -> Refusal {
    Refusal::invalid(format!("line {line}: {why}"))
}

/// Quotes the start of some text from the file, for a message.
fn quote(text: &str) -> String {
    format!("{:?}", String::from_iter(text.trim().chars().take(40)))
}

fn count_points(points: i32) -> String {
    format!("{points} point{}", if points == 1 { "" } else { "s" })
}
