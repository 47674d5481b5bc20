//! `parlor-engine plugin duel`: plays one bot against another, and counts the wins.

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use clap::Args;
use indicatif::ProgressBar;
use parlor_core::bot::{self, Game};
use parlor_core::rules::{Ending, Level, SearchParams, Seat, Seats, State, Turn};
use parlor_plugins::{BotGame, Move};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::setup::StartArgs;
use super::source::Source;

const MAX_STEPS: usize = 100_000;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The bot to measure, which takes each seat in turn: random, casual or strong
    bot: Level,
    /// The bot in the other seats
    #[arg(default_value = "random")]
    rival: Level,
    /// How many games to play
    #[arg(long, value_name = "N", default_value = "100")]
    games: NonZeroU32,
    /// The same seed plays the same games
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    start_args: StartArgs,
}

struct Duel<'a> {
    game: BotGame<'a>,
    bot: Level,
    rival: Level,
    rng: SmallRng,
    /// How long the measured bot took over each of its choices.
    times: Vec<Duration>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { source, bot, rival, games, seed, start_args } = arguments;
    let library = source.open()?;
    let (setup, start) = start_args.start(&library)?;
    let (games, seats, rng) = (games.get(), setup.seats, SmallRng::seed_from_u64(seed));
    let game = BotGame { library: &library, seats };
    let mut duel = Duel { game, bot, rival, rng, times: Vec::new() };
    let (mut won, mut drawn, progress) = (0, 0, ProgressBar::new(games.into()));
    for seat in (0..seats).cycle().take(games as usize) {
        let value = duel.play(start.clone(), seat)?.value(seat, seats);
        won += u32::from(value > 0.0);
        drawn += u32::from(value == 0.0);
        progress.inc(1);
    }
    progress.finish_and_clear();

    let (out, lost) = (&mut io::stdout(), games - won - drawn);
    let against = if seats > 1 { format!(" against {}", rival.name()) } else { String::new() };
    writeln!(out, "{}{against}: {won} won, {drawn} drawn, {lost} lost", bot.name())?;
    let [low, high] = confidence_interval(won, games).map(|share| share * 100.0);
    writeln!(out, "it wins from {low:.1}% to {high:.1}% of games, with 95% confidence")?;
    if let Some(longest) = duel.times.iter().max() {
        let mean = duel.times.iter().sum::<Duration>().div_f64(duel.times.len() as f64);
        // Timings go to standard error, so that standard output is the same in every run.
        writeln!(io::stderr(), "a choice took {mean:.1?} on average, and {longest:.1?} at most")?;
    }
    Ok(())
}

impl Duel<'_> {
    /// Plays as bots do in a session, where none is ever late.
    fn play(&mut self, mut state: State, own_seat: Seat) -> Result<Ending> {
        let BotGame { library, seats } = self.game;
        let (mut phase_number, mut moved) = (0, Seats::NONE);
        for _ in 0..MAX_STEPS {
            let turn = library.turn(&state, seats)?;
            if let Turn::Over(result) = &turn {
                return Ok(result.ending());
            }
            let (phase, _) = library.phase(&state, &turn, seats)?.unwrap_or_default();
            if std::mem::replace(&mut phase_number, phase.number) != phase.number {
                moved = Seats::NONE;
            }
            // Each optional seat moves once in a phase, and again only if nothing else can end it.
            if !phase.is_timed() && (phase.optional - moved).is_empty() {
                moved = Seats::NONE;
            }
            state = match turn.movers().iter().chain((phase.optional - moved).iter()).next() {
                None => self.game.after_no_move(&state, &turn, &mut self.rng)?,
                Some(seat) => {
                    moved = moved.with(seat);
                    let play = self.choose(&state, seat, seat == own_seat)?;
                    self.game.after(&state, seat, &play)?
                }
            };
        }
        bail!("a game did not end within {MAX_STEPS} steps")
    }

    fn choose(&mut self, state: &State, seat: Seat, is_own: bool) -> Result<Move> {
        let (moves, is_complete) = self.game.moves(state, seat, &mut self.rng)?;
        if let ([only], true) = (&moves[..], is_complete) {
            return Ok(only.clone());
        }
        let (level, began) = (if is_own { self.bot } else { self.rival }, Instant::now());
        let params = SearchParams { level, time: Duration::MAX, seed: self.rng.random() };
        let advice = bot::suggest(&self.game, state, seat, params)?;
        self.times.extend(is_own.then(|| began.elapsed()));
        Ok(advice.moves[0].0.clone())
    }
}

/// Wilson's score interval, which holds even when nearly every game is won.
fn confidence_interval(won: u32, games: u32) -> [f64; 2] {
    const Z: f64 = 1.96;
    let (won, games) = (f64::from(won), f64::from(games));
    let spread = Z * (won * (games - won) / games + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|it| ((won + Z * Z / 2.0 + it) / (games + Z * Z)).clamp(0.0, 1.0))
}
