//! `parlor-engine plugin check`: runs the conformance kit on a game.

use std::cell::Cell;
use std::env;
use std::io::{self, Write};
use std::num::{NonZeroU32, NonZeroUsize};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::Args;
use parlor_check::{Plan, Summary, Verdict};
use parlor_plugins::Excerpt;

use super::setup::{SetupArgs, positive_duration};
use super::source::{Source, engine_limits};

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
    /// A call that takes longer than this has hung [default: an engine's plugin_timeout, 2s]
    #[arg(long, value_name = "TIME", value_parser = positive_duration)]
    timeout: Option<Duration>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { source, seed, games, setup_args, max_steps, timeout } = arguments;
    let (seats, options) = (setup_args.seats(), setup_args.options()?);
    let mut limits = engine_limits()?;
    let timeout = timeout.unwrap_or(limits.timeout);
    limits.timeout = timeout;
    let plan =
        Plan { seed, games: games.get(), seats, options, max_steps: max_steps.get(), timeout };
    let candidate = source.candidate(&limits)?;
    let (spec, (printed, output)) = (candidate.load_spec(), Excerpt::collect());
    // Only the first process's output is shown, or shrinking would repeat what a game prints.
    let output = Cell::new(Some(output));
    let verdict = parlor_check::check(&plan, &move || {
        let mut command = spec.command(&["plugin", "examine"])?;
        match output.take() {
            Some(output) => output.capture(&mut command, "")?,
            None => _ = command.stdout(Stdio::null()).stderr(Stdio::null()),
        }
        Ok(command)
    })?;
    printed.show()?;
    let refusal = if source.is_plugin() { candidate.refusal(None)? } else { None };
    match verdict {
        Verdict::Passed(_) if let Some(why) = &refusal => {
            bail!("the game passes the checks, but an engine would skip it: {why}")
        }
        Verdict::Passed(Summary { game, games, steps, positions, refused_setups, notes }) => {
            writeln!(
                io::stdout(),
                "ok: {game} passes every check\n\
                 seed {seed}, games {games}, steps {steps}, positions checked {positions}, \
                 setups refused {refused_setups}"
            )?;
            Ok(notes.iter().try_for_each(|note| writeln!(io::stdout(), "note: {note}"))?)
        }
        Verdict::Failed(failure) => {
            writeln!(io::stdout(), "{failure}repeat:  {}", same_command(seed, failure.games))?;
            let more = match (refusal, candidate.possible_cause(&failure.to_string())) {
                (Some(why), _) => format!(", and an engine would skip it: {why}"),
                (None, Some(cause)) => format!(" (a possible cause: {cause})"),
                (None, None) => String::new(),
            };
            bail!("the game fails a check with seed {seed}{more}")
        }
    }
}

/// The command that is running, with this seed and number of games, as a shell would read it.
fn same_command(seed: u64, games: usize) -> String {
    let mut words = vec![String::from("parlor-engine")];
    let mut given = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    while let Some(word) = given.next() {
        match word.split_once('=').map_or(&word[..], |(flag, _)| flag) {
            "--seed" | "--games" if word.contains('=') => {}
            "--seed" | "--games" => _ = given.next(),
            _ => words.push(word),
        }
    }
    let flags_end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let flags = ["--seed".into(), seed.to_string(), "--games".into(), games.to_string()];
    words.splice(flags_end..flags_end, flags);
    let quoted = words.iter().map(|word| {
        let is_safe = |letter: char| letter.is_alphanumeric() || "-_./=:,+@".contains(letter);
        match !word.is_empty() && word.chars().all(is_safe) {
            true => word.clone(),
            false => format!("'{}'", word.replace('\'', r"'\''")),
        }
    });
    quoted.collect::<Vec<_>>().join(" ")
}
