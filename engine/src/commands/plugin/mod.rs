//! `parlor-engine plugin`: a game author's tools.

mod bench;
mod check;
mod duel;
mod info;
mod new;
mod perft;
mod setup;
mod source;
mod test;

use anyhow::Result;
use clap::Subcommand;

use super::worker;

#[derive(Subcommand)]
pub enum Command {
    /// Write a folder with a small working game, to make your own
    New(new::Arguments),
    /// Show what a game says about itself
    Info(info::Arguments),
    /// Play random games, and check that the game keeps every promise of the ABI
    Check(check::Arguments),
    /// Run the tests of a game in JavaScript
    Test(test::Arguments),
    /// Count the move sequences of each length
    Perft(perft::Arguments),
    /// Measure random playouts a second, and the cost of each function
    Bench(bench::Arguments),
    /// Play one bot against another, and count the wins
    Duel(duel::Arguments),
    /// The process in which `check` runs a game
    #[command(hide = true)]
    Examine(worker::Arguments),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::New(arguments) => new::run(arguments),
        Command::Info(arguments) => info::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Test(arguments) => test::run(arguments),
        Command::Perft(arguments) => perft::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Duel(arguments) => duel::run(arguments),
        Command::Examine(arguments) => Ok(parlor_check::serve(&arguments.spec()?)?),
    }
}
