//! An author's tools, run as commands: `plugin check`, `info`, `perft` and `bench`.

mod bench;
mod broken_games;
mod info;
mod manual;
mod perft;
mod playouts;
mod sound_games;
mod tool;
