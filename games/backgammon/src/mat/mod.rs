//! Jellyfish `.mat` match files. The left column is seat 0.
//!
//! Reading goes from a [`row`] of cells, over the whole [`sheet`], to a [`replay`] by the rules.

mod columns;
mod import;
mod replay;
mod row;
mod series;
mod sheet;
mod write;

pub use import::read;
pub use write::write;

use std::fmt::Display;

use parlor_sdk::Refusal;

fn refuse(line: u32, why: impl Display) -> Refusal {
    Refusal::invalid(format!("line {line}: {why}"))
}

/// The start of some of the file's text, for a message.
fn quote(text: &str) -> String {
    format!("{:?}", String::from_iter(text.trim().chars().take(40)))
}

fn count_points(points: i32) -> String {
    format!("{points} point{}", if points == 1 { "" } else { "s" })
}
