//! The full-screen mode.
//!
//! - `console` owns the terminal, and `capabilities` detects what it can show.
//! - `session` holds and draws one session's screen. It does no I/O.
//! - `window` connects that screen to the terminal and the engine, and runs `watch` and `replay`.
//! - `play` is the game loop.
//! - `menu` is what `parlor` opens when it is given no command.

mod capabilities;
mod console;
pub mod menu;
mod play;
mod session;
mod window;
pub mod wrap;

use std::io::{self, IsTerminal};

pub use play::play;
pub use window::{replay, watch};

/// Whether the input and output are a terminal that supports the full-screen mode.
pub fn is_possible() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    io::stdin().is_terminal() && io::stdout().is_terminal() && !is_dumb
}
