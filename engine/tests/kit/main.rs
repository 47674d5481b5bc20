//! An author's tools, run as commands: `plugin check`, `info`, `perft` and `bench`.

mod bench;
mod broken_games;
mod correct_games;
mod info;
mod manual;
mod perft;
mod playouts;
mod tool;
