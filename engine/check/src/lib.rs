//! The conformance kit: plays seeded random games, and holds each position to the `checks`.
//!
//! The game runs in a child process, the `examiner`, which reports where it is as it goes. So
//! this side can tell the moves that led to a crash or a hang, and `shrink` them like any others.

mod checks;
mod child;
mod examiner;
mod failure;
mod setups;
mod shrink;
mod wire;

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use child::{Ending, Examiner};
pub use examiner::serve;
pub use failure::Failure;
use parlor_core::rules::{Description, Options, Setup};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use setups::Setups;
use wire::{Focus, Job, Passed, Route};

/// A longer game is left to the `ending` check, which plays on faster.
const WATCHED_STEPS: usize = 2000;
const GAMES_REPLAYED_AFRESH: usize = 4;

pub struct Plan {
    pub seed: u64,
    pub games: usize,
    /// Without a number, every number of seats is tried.
    pub seats: Option<usize>,
    /// These stay as given, and the others vary.
    pub options: Options,
    /// How long random play may take to end.
    pub max_steps: u32,
    /// How long one call may take.
    pub timeout: Duration,
}

pub enum Verdict {
    Passed(Tally),
    Failed(Box<Failure>),
}

#[derive(Default)]
pub struct Tally {
    pub game: String,
    pub games: usize,
    pub steps: usize,
    pub positions: usize,
    pub refused_setups: usize,
}

/// `command` gives a process that calls [`serve`]. An error is no fault of the game's.
pub fn check(plan: &Plan, command: &dyn Fn() -> Command) -> Result<Verdict> {
    let mut examiner = Examiner::new(command, plan.timeout);
    let game = match examiner.describe()? {
        Ok(game) => game,
        Err(why) => return Ok(Verdict::Failed(Failure::of_library(checks::ABI, why).into())),
    };
    let mut setups = Setups::new(&game, plan)?;
    let mut noise = SmallRng::seed_from_u64(plan.seed);
    let mut tally = Tally { game: game.id.clone(), ..Tally::default() };
    let (mut found_secret, mut first_games) = (false, Vec::new());
    while tally.games < plan.games {
        let job = Job {
            setup: setups.next(&mut noise),
            seed: noise.random(),
            route: Route::Random { most: WATCHED_STEPS, forfeit: tally.games % 4 == 3 },
            focus: Focus::All,
            max_steps: plan.max_steps,
            trace: false,
        };
        match examiner.run(&job)? {
            Ending::Passed(passed) => {
                tally.games += 1;
                tally.steps += passed.actions.len();
                tally.positions += passed.positions;
                found_secret |= passed.found_secret;
                setups.follow_with(passed.next_game.clone());
                if first_games.len() < GAMES_REPLAYED_AFRESH {
                    first_games.push((job, passed));
                }
            }
            Ending::Refused(why) if job.setup == *setups.plain() && plan.narrows_setups() => {
                bail!("the game refuses this setup: {why}")
            }
            Ending::Refused(why) if must_start(&game, plan, &job.setup) => {
                let why = format!("start() refuses the default setup: {why}");
                return Ok(failed(checks::START, why, job.setup));
            }
            Ending::Refused(_) => tally.refused_setups += 1,
            Ending::Failed(failure) => {
                let failure = shrink::shrink(&mut examiner, job, failure, setups.plain())?;
                return Ok(Verdict::Failed(failure.into()));
            }
        }
    }
    if game.hidden && !found_secret {
        let why = "the game is flagged as hidden, but sample() never changed a state".into();
        return Ok(Verdict::Failed(Failure::of_library(checks::SECRETS, why).into()));
    }
    let failure = replay_afresh(&mut examiner, first_games)?;
    Ok(failure.map_or(Verdict::Passed(tally), |failure| Verdict::Failed(failure.into())))
}

impl Plan {
    fn narrows_setups(&self) -> bool {
        self.seats.is_some() || !self.options.is_empty()
    }
}

/// A game may refuse any setup but the one that a caller gets by asking for nothing.
fn must_start(game: &Description, plan: &Plan, setup: &Setup) -> bool {
    !plan.narrows_setups()
        && setup.series.is_none()
        && setup.seats == *game.seats.start()
        && game.resolve_options(&Options::new()).is_ok_and(|defaults| defaults == setup.options)
}

fn failed(check: &str, why: String, setup: Setup) -> Verdict {
    Verdict::Failed(Failure { setup: Some(setup), ..Failure::of_library(check, why) }.into())
}

/// States pass between processes, so one that holds a pointer is wrong.
fn replay_afresh(examiner: &mut Examiner, games: Vec<(Job, Passed)>) -> Result<Option<Failure>> {
    examiner.start_afresh();
    for (job, Passed { actions, fingerprints, .. }) in games.into_iter().rev() {
        let job = Job { route: Route::Replay { actions, fingerprints }, ..job };
        match examiner.run(&job)? {
            Ending::Passed(_) => {}
            Ending::Failed(failure) => return Ok(Some(failure)),
            Ending::Refused(why) => {
                let why = format!("in another process, start() refuses the same setup: {why}");
                let failure = Failure::of_library(checks::REPLAY, why);
                return Ok(Some(Failure { setup: Some(job.setup), ..failure }));
            }
        }
    }
    Ok(None)
}
