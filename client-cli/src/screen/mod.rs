//! The full-screen client.
//!
//! - `console` owns the terminal, and `look` knows what it can show.
//! - `table` is one session on the screen. It does no I/O.
//! - `follow` feeds that from the engine, for `play`, `watch` and `replay`.
//! - `menu` is what a bare `parlor` opens.

mod console;
mod follow;
mod look;
pub mod menu;
mod play;
mod table;
mod wrap;

use std::io::{self, IsTerminal};

pub use follow::{replay, watch};
pub use play::play;

/// Whether a person is at a terminal that can move its cursor.
pub fn is_possible() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    io::stdin().is_terminal() && io::stdout().is_terminal() && !is_dumb
}
