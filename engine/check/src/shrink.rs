//! Shrinks a failure: finds a simpler setup and fewer moves that fail the same check.

use std::time::{Duration, Instant};

use anyhow::Result;
use parlor_core::rules::Setup;

use super::Failure;
use super::runner_process::{JobOutcome, RunnerProcess};
use super::wire::{Action, CheckFilter, Job, Traversal};

/// After this long, the smallest failure found so far is reported.
const TIME_LIMIT: Duration = Duration::from_secs(30);
const RANDOM_GAMES: u64 = 50;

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
    if !shrinker.search()? {
        shrinker.try_random_games()?;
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
            ..self.job.clone()
        };
        Ok(match self.runner.run(&job)? {
            JobOutcome::Passed(passed) => passed.exhaustive,
            outcome => self.keep_if_same_failure(job, outcome),
        })
    }

    fn try_random_games(&mut self) -> Result<()> {
        for seed in 0..RANDOM_GAMES {
            let Some(max_depth) = self.best.steps.len().checked_sub(1) else { break };
            let traversal = Traversal::Random { max_depth, forfeit: self.forfeits() };
            self.try_job(Job { traversal, seed, ..self.job.clone() })?;
        }
        Ok(())
    }

    /// Tries removing runs of steps, long ones first. Returns whether any were removed.
    fn drop_steps(&mut self) -> Result<bool> {
        let before = self.best.steps.len();
        let halves = (1..).map(|halvings| before >> halvings).take_while(|&width| width > 4);
        for width in halves.chain([4, 3, 2, 1]) {
            let mut start = 0;
            while start + width <= self.best.steps.len() {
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
            let job = Job { trace: true, ..self.job_with_actions(self.best.actions()) };
            let outcome = self.runner.run(&job)?;
            self.keep_if_same_failure(job, outcome);
        }
        Ok(())
    }

    fn forfeits(&self) -> bool {
        self.best.steps.iter().any(|step| matches!(step.action, Action::Forfeit(_)))
    }

    fn job_with_actions(&self, actions: Vec<Action>) -> Job {
        Job { traversal: Traversal::Follow(actions), ..self.job.clone() }
    }

    /// Runs the job, and keeps it as the best if it fails the same check. Returns whether it did.
    fn try_job(&mut self, job: Job) -> Result<bool> {
        if Instant::now() > self.deadline {
            return Ok(false);
        }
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
