//! Playing a session. `Table` knows nothing of terminals; `line_mode` is one face for it.

mod input;
pub mod line_mode;
mod lines;
mod table;

pub use table::{Table, send_move};
