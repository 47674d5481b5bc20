//! Finds a plainer setup and fewer moves that fail the same check.

use std::time::{Duration, Instant};

use anyhow::Result;
use parlor_core::rules::Setup;

use super::Failure;
use super::child::{Ending, Examiner};
use super::wire::{Action, Focus, Job, Route};

/// After this, the best so far is reported.
const PATIENCE: Duration = Duration::from_secs(30);
const FRESH_GAMES: u64 = 50;

struct Shrinker<'a, 'b> {
    examiner: &'a mut Examiner<'b>,
    /// The job that shows `best`.
    job: Job,
    best: Failure,
    deadline: Instant,
}

pub fn shrink(examiner: &mut Examiner, job: Job, best: Failure, plain: &Setup) -> Result<Failure> {
    examiner.start_afresh();
    let job = Job { focus: Focus::Only(best.check.clone()), ..job };
    let mut shrinker = Shrinker { examiner, job, best, deadline: Instant::now() + PATIENCE };
    shrinker.simplify_setup(plain)?;
    if !shrinker.search()? {
        shrinker.try_fresh_games()?;
        while shrinker.drop_steps()? {}
    }
    // Fewer moves may fit a setup that more did not.
    shrinker.simplify_setup(plain)?;
    shrinker.name_the_fatal_call()?;
    Ok(shrinker.best)
}

impl Shrinker<'_, '_> {
    fn simplify_setup(&mut self, plain: &Setup) -> Result<()> {
        self.try_setup(|setup| setup.clone_from(plain))?;
        self.try_setup(|setup| setup.series = None)?;
        self.try_setup(|setup| setup.rules_version = plain.rules_version)?;
        if self.job.setup.series.is_none() {
            self.try_setup(|setup| setup.seats = plain.seats)?;
        }
        for name in self.job.setup.options.clone().into_keys() {
            self.try_setup(|setup| match plain.options.get(&name) {
                Some(value) => _ = setup.options.insert(name, value.clone()),
                None => _ = setup.options.remove(&name),
            })?;
        }
        Ok(())
    }

    fn try_setup(&mut self, simplify: impl FnOnce(&mut Setup)) -> Result<()> {
        let mut job = self.following(self.best.actions());
        simplify(&mut job.setup);
        if job.setup != self.job.setup {
            self.adopt(job)?;
        }
        Ok(())
    }

    /// Whether no shorter list can be left. Of equally short ones, every seed gets the first.
    fn search(&mut self) -> Result<bool> {
        // A game with globals may show its fault only once in a process.
        self.examiner.start_afresh();
        let most = self.best.steps.len();
        let job =
            Job { route: Route::Search { most, forfeit: self.forfeits() }, ..self.job.clone() };
        Ok(match self.examiner.run(&job)? {
            Ending::Passed(passed) => passed.exhaustive,
            ending => self.keep(job, ending),
        })
    }

    fn try_fresh_games(&mut self) -> Result<()> {
        for seed in 0..FRESH_GAMES {
            let Some(most) = self.best.steps.len().checked_sub(1) else { break };
            let route = Route::Random { most, forfeit: self.forfeits() };
            self.adopt(Job { route, seed, ..self.job.clone() })?;
        }
        Ok(())
    }

    /// Cuts out runs of steps, long ones first. Says whether any could go.
    fn drop_steps(&mut self) -> Result<bool> {
        let before = self.best.steps.len();
        let halves = (1..).map(|halvings| before >> halvings).take_while(|&width| width > 4);
        for width in halves.chain([4, 3, 2, 1]) {
            let mut start = 0;
            while start + width <= self.best.steps.len() {
                let mut actions = self.best.actions();
                actions.drain(start..start + width);
                if !self.adopt(self.following(actions))? {
                    start += if width > 4 { width } else { 1 };
                }
            }
        }
        Ok(self.best.steps.len() < before)
    }

    fn name_the_fatal_call(&mut self) -> Result<()> {
        if self.best.fatal {
            let job = Job { trace: true, ..self.following(self.best.actions()) };
            let ending = self.examiner.run(&job)?;
            self.keep(job, ending);
        }
        Ok(())
    }

    fn forfeits(&self) -> bool {
        self.best.steps.iter().any(|step| matches!(step.action, Action::Forfeit(_)))
    }

    fn following(&self, actions: Vec<Action>) -> Job {
        Job { route: Route::Follow(actions), ..self.job.clone() }
    }

    /// Whether the job fails alike, and so is now the best.
    fn adopt(&mut self, job: Job) -> Result<bool> {
        if Instant::now() > self.deadline {
            return Ok(false);
        }
        let ending = self.examiner.run(&job)?;
        Ok(self.keep(job, ending))
    }

    fn keep(&mut self, job: Job, ending: Ending) -> bool {
        match ending {
            Ending::Failed(failure) if failure.check == self.best.check => {
                (self.job, self.best) = (job, failure);
                true
            }
            _ => false,
        }
    }
}
