//! Playing a session. `Table` knows nothing of terminals; `line_mode` is one face for it.

mod input;
pub mod line_mode;
mod lines;
pub mod replay;
mod table;
mod words;

pub use table::{Table, send_move};
