//! Shrinks a failure: finds a simpler setup and fewer moves that fail the same check.
//!
//! Removing steps is not enough, since later moves often depend on earlier ones. So it first looks
//! for another game that fails: among all short games, among games that repeat their moves, and
//! among random ones.

use std::time::{Duration, Instant};

use anyhow::Result;
use parlor_core::rules::Setup;

use super::runner::{LOOKING_AHEAD, STEPS_NAMED};
use super::runner_process::{JobOutcome, RunnerProcess};
use super::wire::{Action, CheckFilter, Job, Traversal};
use super::{Failure, checks};

/// After this long, the smallest failure found so far is reported.
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// Each way of finding another game gets this much of it, which leaves time to remove steps.
const STAGE_TIME: Duration = Duration::from_secs(4);
const CAUSE_TIME: Duration = Duration::from_secs(1);
const RANDOM_GAMES: u64 = 50;
const CYCLIC_GAMES: u64 = 16;
/// A game with a cycle ends this many steps after the cycle begins.
const CYCLE_STEPS: usize = 32;

struct Shrinker<'a, 'b> {
    runner: &'a mut RunnerProcess<'b>,
    /// The job that reproduces `best`.
    job: Job,
    best: Failure,
    deadline: Instant,
}

pub(crate) fn shrink(
    runner: &mut RunnerProcess,
    job: Job,
    best: Failure,
    basic: &Setup,
) -> Result<Failure> {
    runner.restart();
    let job = Job { filter: CheckFilter::Only(best.check.clone()), ..job };
    let mut shrinker = Shrinker { runner, job, best, deadline: Instant::now() + TIME_LIMIT };
    shrinker.simplify_setup(basic)?;
    shrinker.find_the_cause()?;
    if !shrinker.search()? {
        shrinker.try_cycles()?;
        shrinker.try_random_games(basic)?;
        while shrinker.drop_steps()? {}
    }
    // A simpler setup that failed to reproduce it before may do so with the shorter list of moves.
    shrinker.simplify_setup(basic)?;
    shrinker.name_the_fatal_call()?;
    Ok(shrinker.best)
}

impl Shrinker<'_, '_> {
    fn simplify_setup(&mut self, basic: &Setup) -> Result<()> {
        self.try_setup(|setup| setup.clone_from(basic))?;
        self.try_setup(|setup| setup.series = None)?;
        self.try_setup(|setup| setup.rules_version = basic.rules_version)?;
        if self.job.setup.series.is_none() {
            self.try_setup(|setup| setup.seats = basic.seats)?;
        }
        for name in self.job.setup.options.clone().into_keys() {
            self.try_setup(|setup| match basic.options.get(&name) {
                Some(value) => _ = setup.options.insert(name, value.clone()),
                None => _ = setup.options.remove(&name),
            })?;
        }
        Ok(())
    }

    /// A check that plays on for a few steps may meet a fault that has nothing to do with it. Then
    /// this looks for the same problem with the check that is meant for it.
    fn find_the_cause(&mut self) -> Result<()> {
        for check in [checks::MOVES, checks::TIMING] {
            // A crash leaves no word of the steps that a check had played.
            let may_be_ahead = self.best.why.contains(LOOKING_AHEAD)
                || self.best.fatal && self.best.check != checks::MOVES;
            if !may_be_ahead {
                break;
            }
            let max_depth = self.best.steps.len() + STEPS_NAMED;
            let job = Job {
                traversal: Traversal::Search { max_depth, forfeit: false },
                filter: CheckFilter::Only(check.into()),
                time_limit: Some(CAUSE_TIME),
                ..self.job.clone()
            };
            if let JobOutcome::Failed(failure) = self.runner.run(&job)?
                && self.best.why.ends_with(cause(&failure.why))
            {
                let filter = CheckFilter::Only(failure.check.clone());
                (self.job, self.best) = (Job { filter, ..job }, failure);
            }
        }
        Ok(())
    }

    fn try_setup(&mut self, simplify: impl FnOnce(&mut Setup)) -> Result<()> {
        let mut job = self.job_with_actions(self.best.actions());
        simplify(&mut job.setup);
        if job.setup != self.job.setup {
            self.try_job(job)?;
        }
        Ok(())
    }

    /// Searches for the shortest failing list of steps, and returns whether the search was
    /// conclusive. Its order is fixed, so the list that it finds does not depend on the seed.
    fn search(&mut self) -> Result<bool> {
        // A game with globals may show its fault only once in a process.
        self.runner.restart();
        let max_depth = self.best.steps.len();
        let job = Job {
            traversal: Traversal::Search { max_depth, forfeit: self.forfeits() },
            time_limit: Some(STAGE_TIME),
            ..self.job.clone()
        };
        Ok(match self.runner.run(&job)? {
            JobOutcome::Passed(passed) => passed.exhaustive,
            outcome => self.keep_if_same_failure(job, outcome),
        })
    }

    /// Tries games that repeat a few moves from near the start.
    fn try_cycles(&mut self) -> Result<()> {
        let deadline = Instant::now() + STAGE_TIME;
        for seed in 0..CYCLIC_GAMES {
            // A game may need some steps, such as a deal, before any move can be taken back.
            let cycle_at = (1 << (seed / 4)) - 1;
            let max_depth = self.best.steps.len().saturating_sub(1).min(cycle_at + CYCLE_STEPS);
            let traversal =
                Traversal::Random { max_depth, forfeit: false, cycle_at: Some(cycle_at) };
            if self.try_job_until(Job { traversal, seed, ..self.job.clone() }, deadline)? {
                break;
            }
        }
        Ok(())
    }

    /// Tries random games that are shorter than the best. Every other one has the basic setup.
    fn try_random_games(&mut self, basic: &Setup) -> Result<()> {
        let deadline = Instant::now() + STAGE_TIME;
        for seed in 0..RANDOM_GAMES {
            let Some(max_depth) = self.best.steps.len().checked_sub(1) else { break };
            let traversal =
                Traversal::Random { max_depth, forfeit: self.forfeits(), cycle_at: None };
            let setup = if seed % 2 == 0 { basic } else { &self.job.setup }.clone();
            self.try_job_until(Job { setup, traversal, seed, ..self.job.clone() }, deadline)?;
        }
        Ok(())
    }

    /// Tries removing runs of steps, long ones first. Returns whether any were removed.
    fn drop_steps(&mut self) -> Result<bool> {
        let before = self.best.steps.len();
        let halves = (1..).map(|halvings| before >> halvings).take_while(|&width| width > 4);
        for width in halves.chain([4, 3, 2, 1]) {
            let mut start = 0;
            while start + width <= self.best.steps.len() && Instant::now() < self.deadline {
                let mut actions = self.best.actions();
                actions.drain(start..start + width);
                if !self.try_job(self.job_with_actions(actions))? {
                    start += if width > 4 { width } else { 1 };
                }
            }
        }
        Ok(self.best.steps.len() < before)
    }

    /// After a crash or a hang, runs the job again with tracing to find out which call caused it.
    fn name_the_fatal_call(&mut self) -> Result<()> {
        if self.best.fatal {
            let job =
                Job { trace: true, time_limit: None, ..self.job_with_actions(self.best.actions()) };
            let outcome = self.runner.run(&job)?;
            self.keep_if_same_failure(job, outcome);
        }
        Ok(())
    }

    fn forfeits(&self) -> bool {
        self.best.steps.iter().any(|step| step.action.leaver().is_some())
    }

    fn job_with_actions(&self, actions: Vec<Action>) -> Job {
        Job { traversal: Traversal::Follow(actions), ..self.job.clone() }
    }

    /// Runs the job, and keeps it as the best if it fails the same check. Returns whether it did.
    fn try_job(&mut self, job: Job) -> Result<bool> {
        self.try_job_until(job, self.deadline)
    }

    fn try_job_until(&mut self, job: Job, deadline: Instant) -> Result<bool> {
        let Some(left) = deadline.min(self.deadline).checked_duration_since(Instant::now()) else {
            return Ok(false);
        };
        let job = Job { time_limit: Some(left), ..job };
        let outcome = self.runner.run(&job)?;
        Ok(self.keep_if_same_failure(job, outcome))
    }

    fn keep_if_same_failure(&mut self, job: Job, outcome: JobOutcome) -> bool {
        match outcome {
            JobOutcome::Failed(failure) if failure.check == self.best.check => {
                (self.job, self.best) = (job, failure);
                true
            }
            _ => false,
        }
    }
}

/// The end of a problem, which leaves out the call and the steps that led to it.
fn cause(why: &str) -> &str {
    why.rsplit(") ").next().unwrap_or(why)
}
