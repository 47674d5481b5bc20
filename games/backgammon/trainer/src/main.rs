//! Trains the backgammon bot by self-play, and measures it with GNU Backgammon's analysis.

mod adam;
mod gradient;
mod judge;
mod matches;
mod random;
mod self_play;
mod train;

use clap::Parser;

#[derive(Parser)]
#[command(about)]
enum Command {
    /// Learn the weights from nothing, by self-play
    Train(train::Options),
    /// Have the bot play matches, and save them as .mat files
    Play(matches::Options),
    /// Have GNU Backgammon analyse .mat files, and print the error rates
    Judge(judge::Options),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Train(options) => train::run(&options),
        Command::Play(options) => matches::run(&options),
        Command::Judge(options) => judge::run(&options),
    }
}
