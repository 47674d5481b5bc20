//! `parlor-engine plugin`: a game author's tools.

mod info;
mod new;
mod source;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Write a folder with a small working game, to make your own
    New(new::Arguments),
    /// Show what a game says about itself
    Info(info::Arguments),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::New(arguments) => new::run(arguments),
        Command::Info(arguments) => info::run(arguments),
    }
}
