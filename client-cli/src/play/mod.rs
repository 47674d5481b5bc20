//! Playing a session. `Table` knows nothing of terminals; `line_mode` is one face for it, and
//! the full screen another.

mod input;
pub mod line_mode;
mod lines;
pub mod replay;
mod table;
mod words;

pub use table::{PASS, Phase, Table, Turn, send_move};
pub use words::{HELP, Word};
