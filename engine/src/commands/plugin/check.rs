//! `parlor-engine plugin check`: runs the conformance kit on a game.

use std::env;
use std::io::{self, Write};
use std::num::{NonZeroU32, NonZeroUsize};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;
use parlor_check::{Plan, Summary, Verdict};
use parlor_plugins::LibraryCache;

use super::setup::{SetupArgs, positive_duration};
use super::source::Source;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Picks the games; the same seed plays the same ones
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many random games to play
    #[arg(long, value_name = "N", default_value = "40")]
    games: NonZeroUsize,
    #[command(flatten)]
    setup_args: SetupArgs,
    /// Random play must be able to end a game within this many moves and draws
    #[arg(long, value_name = "N", default_value = "20000")]
    max_steps: NonZeroU32,
    /// A call that takes longer than this has hung
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = positive_duration)]
    timeout: Duration,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { source, seed, games, setup_args, max_steps, timeout } = arguments;
    let (seats, options) = (setup_args.seats(), setup_args.options()?);
    let plan =
        Plan { seed, games: games.get(), seats, options, max_steps: max_steps.get(), timeout };
    let cache = LibraryCache::temporary()?;
    let (copy, program) = (cache.put(&source.read()?)?, env::current_exe()?);
    let runner = || {
        let mut command = Command::new(&program);
        command.args(["plugin", "examine"]).arg(&copy.path);
        command
    };
    match parlor_check::check(&plan, &runner)? {
        Verdict::Passed(Summary { game, games, steps, positions, refused_setups }) => Ok(writeln!(
            io::stdout(),
            "ok: {game} passes every check\n\
             seed {seed}, games {games}, steps {steps}, positions checked {positions}, \
             setups refused {refused_setups}"
        )?),
        Verdict::Failed(failure) => {
            write!(io::stdout(), "{failure}")?;
            bail!("the game fails a check with seed {seed}")
        }
    }
}
