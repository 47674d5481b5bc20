//! The conformance kit: plays seeded random games, and checks each position against the ABI's
//! rules.
//!
//! The game runs in a sandboxed child process, the runner, which reports its progress. The kit
//! therefore knows the moves that led to a crash or a hang, and can shrink them as for any failure.
//!
//! - `setups` chooses the setups to play.
//! - `runner_process` starts the runner and gives it jobs, in the messages of `wire`.
//! - `runner` is the child's side: it plays the game and runs the `checks`.
//! - `shrink` reduces a failure to a short example, and `failure` prints it.
//! - `describe` puts a game's answers into words.
//! - `evidence` holds what only all the games together can show.

#![warn(unreachable_pub)]

mod checks;
mod describe;
mod evidence;
mod failure;
mod runner;
mod runner_process;
mod setups;
mod shrink;
mod wire;

use std::io;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use evidence::Evidence;
pub use failure::Failure;
use parlor_core::rules::{Description, Options, Positions, Setup};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
pub use runner::serve;
use runner_process::{JobOutcome, RunnerProcess};
use setups::Setups;
use wire::{CheckFilter, Job, Passed, Traversal};

/// A random game is checked for this many steps. The `ending` check plays the rest, which is
/// faster.
const MAX_CHECKED_STEPS: usize = 2000;
const GAMES_REPLAYED: usize = 4;
/// A game that repeats some moves begins to within this many steps.
const LATEST_CYCLE: usize = 32;

/// What to check, and within which limits.
pub struct Plan {
    pub seed: u64,
    pub games: usize,
    /// The number of seats. With `None`, every number that the game allows is tried.
    pub seats: Option<usize>,
    /// The options that are fixed. The others vary from game to game.
    pub options: Options,
    /// The number of steps within which random play must be able to end a game.
    pub max_steps: u32,
    /// How long one call may take.
    pub timeout: Duration,
}

pub enum Verdict {
    Passed(Summary),
    Failed(Box<Failure>),
}

/// What was covered by a run in which every check passed.
#[derive(Default)]
pub struct Summary {
    pub game: String,
    pub games: usize,
    pub steps: usize,
    pub positions: usize,
    pub refused_setups: usize,
    /// What could not be checked, and why.
    pub notes: Vec<&'static str>,
}

/// Runs the kit. `command` must give a process that calls [`serve`].
///
/// A fault in the game is a [`Verdict::Failed`]. An error means that the kit could not run.
pub fn check(plan: &Plan, command: &dyn Fn() -> io::Result<Command>) -> Result<Verdict> {
    let mut runner = RunnerProcess::new(command, plan.timeout);
    let game = match runner.describe()? {
        Ok(game) => game,
        Err(why) => return Ok(Verdict::Failed(Failure::of_library(checks::ABI, why).into())),
    };
    let mut setups = Setups::new(&game, plan)?;
    let mut rng = SmallRng::seed_from_u64(plan.seed);
    let mut summary = Summary { game: game.id.clone(), ..Summary::default() };
    let (mut evidence, mut first_games) = (Evidence::default(), Vec::new());
    while summary.games < plan.games {
        // Repeating moves shows whether a position that claims to be whole leaves out history.
        let repeats = summary.games % 4 == 1 && game.abilities.positions == Positions::Whole;
        let job = Job {
            setup: setups.next(&mut rng),
            seed: rng.random(),
            traversal: Traversal::Random {
                max_depth: MAX_CHECKED_STEPS,
                forfeit: summary.games % 4 == 3,
                cycle_at: repeats.then(|| rng.random_range(0..LATEST_CYCLE)),
            },
            filter: CheckFilter::All,
            max_steps: plan.max_steps,
            trace: false,
            time_limit: None,
        };
        match runner.run(&job)? {
            JobOutcome::Passed(passed) => {
                summary.games += 1;
                summary.steps += passed.actions.len();
                summary.positions += passed.positions;
                evidence.add(passed.evidence);
                setups.queue_next_game(passed.next_game.clone());
                if first_games.len() < GAMES_REPLAYED {
                    first_games.push((job, passed));
                }
            }
            JobOutcome::Refused(why) if job.setup == *setups.basic() && plan.fixes_setup() => {
                bail!("the game refuses this setup: {why}")
            }
            JobOutcome::Refused(why) if is_default_setup(&game, plan, &job.setup) => {
                let why = format!("start() refuses the default setup: {why}");
                let failure =
                    Failure { setup: Some(job.setup), ..Failure::of_library(checks::START, why) };
                return Ok(failed(failure, summary.games + 1));
            }
            JobOutcome::Refused(_) => summary.refused_setups += 1,
            JobOutcome::Failed(failure) => {
                let failure = shrink::shrink(&mut runner, job, failure, setups.basic())?;
                return Ok(failed(failure, summary.games + 1));
            }
        }
    }
    if let Some(failure) = evidence.failure(&game) {
        return Ok(failed(failure, plan.games));
    }
    summary.notes.extend(evidence.note());
    let failure = replay_in_new_process(&mut runner, first_games)?;
    Ok(failure.map_or(Verdict::Passed(summary), |failure| failed(failure, plan.games)))
}

impl Plan {
    fn fixes_setup(&self) -> bool {
        self.seats.is_some() || !self.options.is_empty()
    }
}

/// Whether this is the default setup, which is the only one that a game may not refuse.
fn is_default_setup(game: &Description, plan: &Plan, setup: &Setup) -> bool {
    !plan.fixes_setup()
        && setup.series.is_none()
        && setup.seats == *game.seats.start()
        && game.resolve_options(&Options::new()).is_ok_and(|defaults| defaults == setup.options)
}

fn failed(failure: Failure, games: usize) -> Verdict {
    Verdict::Failed(Failure { games, ..failure }.into())
}

/// Replays games in a new process, to catch a state that holds a pointer. The engine passes states
/// between processes, where a pointer would be invalid.
fn replay_in_new_process(
    runner: &mut RunnerProcess,
    games: Vec<(Job, Passed)>,
) -> Result<Option<Failure>> {
    runner.restart();
    for (job, Passed { actions, fingerprints, .. }) in games.into_iter().rev() {
        let job = Job { traversal: Traversal::Replay { actions, fingerprints }, ..job };
        match runner.run(&job)? {
            JobOutcome::Passed(_) => {}
            JobOutcome::Failed(failure) => return Ok(Some(failure)),
            JobOutcome::Refused(why) => {
                let why = format!("in another process, start() refuses the same setup: {why}");
                let failure = Failure::of_library(checks::REPLAY, why);
                return Ok(Some(Failure { setup: Some(job.setup), ..failure }));
            }
        }
    }
    Ok(None)
}
