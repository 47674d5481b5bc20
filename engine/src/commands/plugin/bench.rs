//! `parlor-engine plugin bench`: a game's speed on one thread, as the engine calls it.

use std::hint::black_box;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use parlor_core::rules::{Positions, Seat, Seats, Setup, State, Turn, Viewer};
use parlor_plugins::{Actor, CallError, Library, Move, Playout, RandomStep};
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};

use super::setup::{StartArgs, positive_duration};
use super::source::Source;

const MAX_PLAYOUT_STEPS: u32 = 100_000;
const SAMPLED_MOVES: usize = 2000;
/// Reading the clock costs as much as a fast call, so calls are timed in batches of about this
/// long.
const BATCH_TIME: Duration = Duration::from_millis(1);

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// About how long to measure, in all
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = positive_duration)]
    time: Duration,
    #[command(flatten)]
    start_args: StartArgs,
}

/// A move of a random game, and where it was played.
struct Sample {
    state: State,
    turn: Turn,
    seat: Seat,
    play: Move,
    text: String,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let library = arguments.source.open()?;
    let (setup, start) = arguments.start_args.start(&library)?;
    let samples = sample_moves(&library, &start, setup.seats)?;
    let time_each = arguments.time / 3;
    if library.has_playout() {
        let play = |noise| library.playout(&start, setup.seats, noise, MAX_PLAYOUT_STEPS);
        time_playouts("in the game", time_each, play)?;
    }
    let play = |noise| library.playout_by_steps(&start, setup.seats, noise, MAX_PLAYOUT_STEPS);
    time_playouts("call by call", time_each, play)?;
    time_functions(&library, &setup, &samples, time_each)
}

fn time_playouts(
    how: &str,
    time: Duration,
    play: impl Fn(u64) -> Result<Playout, CallError>,
) -> Result<()> {
    let (mut steps, mut cut_short) = (0u64, 0u64);
    let (count, seconds) = repeat(time, |noise| {
        let playout = play(noise as u64)?;
        steps += u64::from(playout.steps);
        cut_short += u64::from(playout.score.is_none());
        Ok(())
    })?;
    let (rate, length, out) = (count / seconds, steps as f64 / count, &mut io::stdout());
    write!(out, "random playouts, {how}: {rate:.0} a second, of {length:.1} steps")?;
    if cut_short > 0 {
        write!(out, " ({cut_short} stopped at {MAX_PLAYOUT_STEPS})")?;
    }
    Ok(writeln!(out)?)
}

fn time_functions(game: &Library, setup: &Setup, samples: &[Sample], time: Duration) -> Result<()> {
    const VIEWER: Viewer = Viewer::Seat(0);
    type Call<'a> = &'a dyn Fn(&Sample) -> Result<(), CallError>;
    fn consume<T>(answer: Result<T, CallError>) -> Result<(), CallError> {
        answer.map(black_box).map(drop)
    }
    let (seats, has) = (setup.seats, game.description().abilities);
    let actor = |it: &Sample| Actor::Seat(it.seat);
    let [list, apply, write] = match has.text_moves {
        true => ["list", "play", "write"],
        false => ["legal_moves", "apply", "write_move"],
    };
    // Each row says whether the game has that function.
    let calls: &[(&str, bool, Call)] = &[
        ("start", true, &|_| consume(game.start(setup))),
        ("turn", true, &|it| consume(game.turn(&it.state, seats))),
        (list, true, &|it| consume(game.list_moves(&it.state, it.seat))),
        ("propose", has.text_moves, &|it| consume(game.proposed_moves(&it.state, it.seat, 0))),
        (apply, true, &|it| consume(game.play_move(&it.state, actor(it), &it.play))),
        ("parse_move", !has.text_moves, &|it| {
            consume(game.parse_move(&it.state, actor(it), &it.text))
        }),
        (write, true, &|it| consume(game.move_text(&it.state, actor(it), &it.play, VIEWER))),
        ("write_position", has.positions != Positions::None, &|it| {
            consume(game.write_position(&it.state, Viewer::Referee))
        }),
        ("write_json", true, &|it| consume(game.write_json(&it.state, VIEWER))),
        ("write_board", true, &|it| consume(game.write_board(&it.state, VIEWER))),
        ("forfeit", true, &|it| consume(game.forfeit(&it.state, it.seat))),
        ("carry", true, &|it| consume(game.carry(&it.state, Seats::NONE))),
        ("roles", has.standings, &|it| consume(game.roles(&it.state, seats, VIEWER))),
        ("phase", has.timing, &|it| consume(game.phase(&it.state, &it.turn, seats))),
        ("sample", game.description().hidden, &|it| {
            consume(game.sample(&it.state, Viewer::Spectator, 0))
        }),
    ];
    let calls: Vec<_> = calls.iter().filter(|(_, is_present, _)| *is_present).collect();
    writeln!(io::stdout(), "\nfunction        ns a call")?;
    for (name, _, call) in &calls {
        let (count, seconds) =
            repeat(time / calls.len() as u32, |index| call(&samples[index % samples.len()]))?;
        writeln!(io::stdout(), "{name:15} {:9.0}", seconds * 1e9 / count)?;
    }
    Ok(())
}

/// Collects moves from random games. Other steps are left out, since some functions need a seat.
fn sample_moves(library: &Library, start: &State, seats: usize) -> Result<Vec<Sample>> {
    let (mut samples, mut state, mut rng) = (Vec::new(), start.clone(), SmallRng::seed_from_u64(0));
    for _ in 0..MAX_PLAYOUT_STEPS {
        if samples.len() == SAMPLED_MOVES {
            break;
        }
        let turn = library.turn(&state, seats)?;
        let step = match optional_move(library, &state, &turn, seats, &mut rng)? {
            None => library.random_step(&state, &turn, seats, &mut rng)?,
            step => step,
        };
        let Some(step) = step else {
            state = start.clone();
            continue;
        };
        let next = library.take_random_step(&state, &step)?;
        if let RandomStep::Play(actor @ Actor::Seat(seat), play) = step {
            let text = library.move_text(&state, actor, &play, Viewer::Referee)?;
            samples.push(Sample { state, turn, seat, play, text });
        }
        state = next;
    }
    ensure!(
        !samples.is_empty(),
        "no seat has a move from this position, so there is nothing to time"
    );
    Ok(samples)
}

/// Half the time, a move of a seat that is not waited for. A playout makes none in a timed phase.
fn optional_move(
    library: &Library,
    state: &State,
    turn: &Turn,
    seats: usize,
    rng: &mut SmallRng,
) -> Result<Option<RandomStep>> {
    let optional = library.phase(state, turn, seats)?.unwrap_or_default().0.optional;
    let Some(seat) = optional.iter().choose(rng).filter(|_| rng.random()) else { return Ok(None) };
    let (moves, _) = library.bot_moves(state, seat, rng)?;
    Ok(moves.choose(rng).map(|play| RandomStep::Play(Actor::Seat(seat), play.clone())))
}

/// Runs `work` repeatedly for about `time`. Returns the number of runs and the seconds taken.
fn repeat(
    time: Duration,
    mut work: impl FnMut(usize) -> Result<(), CallError>,
) -> Result<(f64, f64)> {
    let (began, mut count, mut batch) = (Instant::now(), 0, 1);
    loop {
        let batch_began = Instant::now();
        (count..count + batch).try_for_each(&mut work)?;
        count += batch;
        if began.elapsed() >= time {
            return Ok((count as f64, began.elapsed().as_secs_f64()));
        }
        if batch_began.elapsed() < BATCH_TIME {
            batch *= 2;
        }
    }
}
