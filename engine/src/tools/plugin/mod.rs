//! `parlor-engine plugin`: a game author's tools.

mod info;
mod source;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Show what a game says about itself
    Info(info::Arguments),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Info(arguments) => info::run(arguments),
    }
}
