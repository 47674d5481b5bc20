//! Runs a job: visits the positions that it asks for, and runs the checks at them.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use rand::rngs::SmallRng;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use super::{GameUnderTest, History, Position};
use crate::checks::{self, CHECKS, CheckContext, Frequency};
use crate::wire::{Action, CheckFilter, Job, Passed, Report, Traversal};

/// This many positions at the start of a game are all checked. Later ones are checked less and less
/// often, so that long games stay quick.
const ALWAYS_CHECKED_STEPS: u32 = 12;
const SOMETIMES_ONE_IN: u32 = 24;
/// Checks use random input, so shrinking runs one this many times in order not to miss a failure.
const FOCUSED_RUNS: usize = 4;
/// A search gives up after this many calls.
const SEARCH_CALLS: u64 = 300_000;

struct Walk<'a> {
    job: &'a Job,
    history: History<'a>,
    checked: usize,
}

pub(crate) fn run_job<'a>(under_test: &'a GameUnderTest, job: &'a Job) -> Result<Report> {
    let current = match Position::start(under_test, &job.setup)? {
        Ok(current) => current,
        Err(why) => return Ok(Report::Refused(why.to_string())),
    };
    let history = History { setup: &job.setup, past: Vec::new(), current };
    let mut walk = Walk { job, history, checked: 0 };
    let mut passed = Passed::default();
    match &job.traversal {
        &Traversal::Random { max_depth, forfeit } => {
            walk.random(max_depth, forfeit)?;
            walk.history.report_progress(checks::MATCHES)?;
            passed.next_game = checks::next_game(&walk.history)?;
        }
        Traversal::Follow(actions) => walk.follow(actions)?,
        &Traversal::Search { max_depth, forfeit } => {
            passed.exhaustive = walk.search(max_depth, forfeit)?
        }
        Traversal::Replay { actions, fingerprints } => walk.replay(actions, fingerprints)?,
    }
    let Walk { history, checked, .. } = walk;
    let positions = history.past.iter().map(|(position, _)| position).chain([&history.current]);
    Ok(Report::Passed(Passed {
        actions: history.actions().collect(),
        fingerprints: positions.map(Position::fingerprint).collect(),
        positions: checked,
        found_secret: under_test.found_secret.get(),
        ..passed
    }))
}

impl Walk<'_> {
    fn random(&mut self, max_depth: usize, forfeit: bool) -> Result<()> {
        let mut rng = SmallRng::seed_from_u64(self.job.seed);
        let forfeit_at = forfeit.then(|| rng.random_range(0..ALWAYS_CHECKED_STEPS as usize));
        while self.history.past.len() < max_depth && !self.history.current.is_over() {
            let depth = self.history.past.len();
            let is_filtered = self.job.filter != CheckFilter::All;
            if is_filtered || rng.random_range(0..=depth as u32) < ALWAYS_CHECKED_STEPS {
                let rare = rng.random_ratio(1, SOMETIMES_ONE_IN);
                self.run_checks(if rare { Frequency::Sometimes } else { Frequency::Often })?;
            }
            if forfeit_at == Some(depth)
                && let Some(seat) = self.history.active_seats().iter().choose(&mut rng)
                && self.advance(Action::Forfeit(seat))?
            {
                continue;
            }
            self.history.report_progress(checks::MOVES)?;
            let Some((actor, code)) = self.history.current.random_step(&mut rng)? else { break };
            self.history.advance(Action::of(actor, code))?;
        }
        self.run_checks(Frequency::Last)
    }

    fn follow(&mut self, actions: &[Action]) -> Result<()> {
        self.run_checks(Frequency::Last)?;
        for &action in actions {
            self.history.report_progress(checks::MOVES)?;
            if let Some(action) = self.history.adapt(action)?
                && self.advance(action)?
            {
                self.run_checks(Frequency::Last)?;
            }
        }
        Ok(())
    }

    fn replay(&mut self, actions: &[Action], fingerprints: &[u64]) -> Result<()> {
        let mut actions = actions.iter();
        for &expected in fingerprints {
            self.history.report_progress(checks::REPLAY)?;
            ensure!(
                self.history.current.fingerprint() == expected,
                "another process reaches a state with other bytes: does it hold a pointer?"
            );
            actions.next().map(|&action| self.history.advance(action)).transpose()?;
        }
        Ok(())
    }

    /// Visits the positions within `max_depth` steps, nearest first. Returns whether it saw them
    /// all.
    fn search(&mut self, max_depth: usize, forfeit: bool) -> Result<bool> {
        for depth in 0..=max_depth {
            if !self.descend(depth, forfeit, &mut HashSet::new())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Checks the positions that are exactly `left` steps away. Returns false if it ran out of
    /// calls.
    fn descend(
        &mut self,
        left: usize,
        forfeit: bool,
        seen: &mut HashSet<(usize, u64)>,
    ) -> Result<bool> {
        let current = &self.history.current;
        if current.under_test.calls() > SEARCH_CALLS {
            return Ok(false);
        }
        if !seen.insert((left, current.fingerprint())) {
            return Ok(true);
        }
        if left == 0 {
            return self.run_checks(Frequency::Last).map(|()| true);
        }
        self.history.report_progress(checks::MOVES)?;
        let mut actions = Vec::new();
        for actor in current.actors() {
            actions.extend(current.codes(actor)?.0.into_iter().map(|code| Action::of(actor, code)));
        }
        actions.extend(self.history.active_seats().iter().filter(|_| forfeit).map(Action::Forfeit));
        for action in actions {
            if self.advance(action)? {
                let is_complete = self.descend(left - 1, forfeit, seen)?;
                self.history.go_back();
                if !is_complete {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn advance(&mut self, action: Action) -> Result<bool> {
        let is_move = action.as_move().is_some();
        self.history.report_progress(if is_move { checks::MOVES } else { checks::FORFEIT })?;
        self.history.advance(action)
    }

    /// Runs the checks that are due at least this often.
    fn run_checks(&mut self, frequency: Frequency) -> Result<()> {
        self.checked += 1;
        let due = |check: &&checks::Check| match &self.job.filter {
            CheckFilter::All => check.frequency <= frequency,
            CheckFilter::Only(name) => check.name == name,
        };
        CHECKS.iter().filter(due).try_for_each(|check| {
            self.history.report_progress(check.name)?;
            let mut context = CheckContext::new(&self.history, self.job);
            let repeats = self.job.filter != CheckFilter::All && check.frequency != Frequency::Last;
            (0..if repeats { FOCUSED_RUNS } else { 1 }).try_for_each(|_| (check.run)(&mut context))
        })
    }
}
