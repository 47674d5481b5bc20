//! The training loop: rounds of self-play at a falling learning rate. The weights are saved after
//! each round.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use parlor_backgammon::board::Board;
use parlor_backgammon::bot::evaluation::Nets;
use parlor_backgammon::bot::evaluation::layer::Weights;

use crate::adam::Adam;
use crate::random::Random;
use crate::self_play::SelfPlay;

/// Each step learns from one turn of each of this many games, so that its samples are independent.
const PARALLEL_GAMES: usize = 256;
const INITIAL_RATE: f32 = 0.002;
const INITIAL_WEIGHT_RANGE: f32 = 0.12;

#[derive(clap::Args)]
pub struct Options {
    /// The folder for the weights: round-1.bin, round-2.bin and so on
    folder: PathBuf,
    /// Decides the first weights and every roll
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// How many rounds to train for
    #[arg(long, default_value_t = 34, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Over how many of the last rounds the rate falls to zero
    #[arg(long, default_value_t = 14, value_parser = clap::value_parser!(u16).range(1..))]
    cooling: u16,
    /// How often a round adjusts the weights
    #[arg(long, default_value_t = 30_000, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// Go on from the weights of this round, with the same result as an unbroken run
    #[arg(long, value_name = "ROUND")]
    resume: Option<u16>,
}

impl Options {
    fn file(&self, round: u16) -> PathBuf {
        self.folder.join(format!("round-{round}.bin"))
    }

    /// The learning rate after some number of rounds.
    fn rate(&self, done: f32) -> f32 {
        let cooling_factor = (f32::from(self.rounds) - done) / f32::from(self.cooling);
        INITIAL_RATE / (1.0 + done).sqrt() * cooling_factor.min(1.0)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let Options { folder, rounds, .. } = options;
    let done = options.resume.unwrap_or(0);
    ensure!(done < *rounds, "there is nothing after round {done} in {rounds} rounds");
    let mut nets = match options.resume {
        Some(round) => load(options.file(round))?,
        None => random_nets(Random::new(options.seed, 0)),
    };
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for round in done + 1..=*rounds {
        let began = Instant::now();
        let play = train_round(&mut nets, options, round);
        let file = options.file(round);
        fs::write(&file, nets.to_bytes())
            .with_context(|| format!("cannot write {}", file.display()))?;
        let start = nets.chances(&Board::START);
        println!(
            "round {round} of {rounds}: {} games in {:.0} s, surprise {:.4}; \
             the side on roll starts with {:.1}% wins and {:.1}% gammons",
            play.games,
            began.elapsed().as_secs_f32(),
            (play.squared_error / f64::from(options.steps) / PARALLEL_GAMES as f64).sqrt(),
            100.0 * start.win(),
            100.0 * (start.win() - start.wins[0]),
        );
    }
    println!("the weights are in {}", options.file(*rounds).display());
    Ok(())
}

/// Trains for one round. Only the weights carry over between rounds, so that a run can be resumed.
fn train_round(nets: &mut Nets, options: &Options, round: u16) -> SelfPlay {
    let mut play = SelfPlay::new(Random::new(options.seed, round.into()));
    let mut adam = Adam::new();
    let mut boards = [Board::START; PARALLEL_GAMES];
    for step in 0..options.steps {
        for board in &mut boards {
            play.turn(nets, board);
        }
        let done = f32::from(round - 1) + step as f32 / options.steps as f32;
        adam.step(nets, &mut play.gradient, options.rate(done));
    }
    play
}

fn random_nets(mut random: Random) -> Nets {
    let mut nets = Nets::zeroed();
    for weight in nets.weights().into_iter().flatten() {
        *weight = INITIAL_WEIGHT_RANGE * random.signed();
    }
    nets
}

fn load(file: PathBuf) -> Result<Nets> {
    let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    Nets::from_bytes(&bytes)
        .with_context(|| format!("{} is not the size of these nets' weights", file.display()))
}
