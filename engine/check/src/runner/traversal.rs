//! Runs a job: visits the positions that it asks for, and runs the checks at them.

use std::collections::{HashSet, VecDeque};
use std::time::Instant;

use anyhow::{Result, ensure};
use rand::rngs::SmallRng;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use super::{GameUnderTest, History, Position, cycles};
use crate::checks::{self, CHECKS, CheckContext, Frequency};
use crate::wire::{Action, CheckFilter, Job, Passed, Report, Traversal};

/// This many positions at the start of a game are all checked. Later ones are checked less and less
/// often, so that long games stay quick.
const ALWAYS_CHECKED_STEPS: u32 = 12;
/// With more seats than this, a position costs more to check and differs less from the one before,
/// so fewer are checked.
const FEW_SEATS: usize = 4;
const SOMETIMES_ONE_IN: u32 = 24;
/// Checks use random input, so shrinking runs one this many times in order not to miss a failure.
const FOCUSED_RUNS: usize = 4;
/// A search gives up after this many calls.
const SEARCH_CALLS: u64 = 300_000;
/// How many calls the search for a cycle gets in an ordinary game, and while shrinking.
const CYCLE_CALLS: u64 = 2000;
const FOCUSED_CYCLE_CALLS: u64 = 40_000;
/// Enough for a rule that ends the game when a position comes for the fifth time.
const CYCLE_REPEATS: usize = 4;

struct Walk<'a> {
    job: &'a Job,
    history: History<'a>,
    checked: usize,
    began: Instant,
    /// Whether a search has met a position whose moves are not all listed.
    has_gaps: bool,
}

pub(crate) fn run_job<'a>(under_test: &'a GameUnderTest, job: &'a Job) -> Result<Report> {
    let current = match Position::start(under_test, &job.setup)? {
        Ok(current) => current,
        Err(why) => return Ok(Report::Refused(why.to_string())),
    };
    let history = History { setup: &job.setup, past: Vec::new(), current };
    let mut walk = Walk { job, history, checked: 0, began: Instant::now(), has_gaps: false };
    let mut passed = Passed::default();
    match &job.traversal {
        &Traversal::Random { max_depth, forfeit, cycle_at } => {
            walk.random(max_depth, forfeit, cycle_at)?;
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
        actions: history.actions().cloned().collect(),
        fingerprints: positions.map(Position::fingerprint).collect(),
        positions: checked,
        evidence: under_test.evidence.take(),
        ..passed
    }))
}

/// Whether to run the checks at a position of a random game.
fn is_checked(depth: usize, seats: usize, rng: &mut SmallRng) -> bool {
    let is_due = rng.random_range(0..=depth as u32) < ALWAYS_CHECKED_STEPS;
    is_due && (depth == 0 || seats <= FEW_SEATS || rng.random_range(0..seats) < FEW_SEATS)
}

impl Walk<'_> {
    fn random(
        &mut self,
        max_depth: usize,
        forfeit: bool,
        mut cycle_at: Option<usize>,
    ) -> Result<()> {
        let mut rng = SmallRng::seed_from_u64(self.job.seed);
        let mut forfeit_at = forfeit.then(|| rng.random_range(0..ALWAYS_CHECKED_STEPS as usize));
        let (is_focused, mut planned) = (self.job.filter != CheckFilter::All, VecDeque::new());
        while self.history.past.len() < max_depth && !self.history.current.is_over() {
            if self.is_late() {
                return Ok(());
            }
            let depth = self.history.past.len();
            if is_focused
                || !planned.is_empty()
                || is_checked(depth, self.history.setup.seats, &mut rng)
            {
                let rare = rng.random_ratio(1, SOMETIMES_ONE_IN);
                self.run_checks(if rare { Frequency::Sometimes } else { Frequency::Often })?;
            }
            if forfeit_at.take_if(|at| *at == depth).is_some() && self.leave(&mut rng)? {
                continue;
            }
            self.history.report_progress(checks::MOVES)?;
            if cycle_at.take_if(|at| *at == depth).is_some() {
                let calls = if is_focused { FOCUSED_CYCLE_CALLS } else { CYCLE_CALLS };
                let cycle = cycles::find(&self.history.current, calls, &mut rng)?;
                planned.extend(std::iter::repeat_n(cycle, CYCLE_REPEATS).flatten().flatten());
            }
            let repeated = planned.pop_front().map(|action| self.history.adapt(&action));
            let action = match repeated.transpose()?.flatten() {
                Some(action) => Some(action),
                None => self.history.current.random_action(&mut rng)?,
            };
            let Some(action) = action else { break };
            self.advance(action)?;
        }
        self.run_checks(Frequency::Last)
    }

    /// Has a seat give up or run out of time. Returns false if the game leaves that to the engine.
    fn leave(&mut self, rng: &mut SmallRng) -> Result<bool> {
        let Some(seat) = self.history.active_seats().iter().choose(rng) else { return Ok(false) };
        let is_late = self.history.current.can_time_out(seat)? && rng.random();
        self.advance(if is_late { Action::TimeOut(seat) } else { Action::Forfeit(seat) })
    }

    fn follow(&mut self, actions: &[Action]) -> Result<()> {
        self.run_checks(Frequency::Last)?;
        for action in actions {
            if self.is_late() {
                break;
            }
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
            actions.next().map(|action| self.history.advance(action.clone())).transpose()?;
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
        Ok(!self.has_gaps)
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
        if current.under_test.calls() > SEARCH_CALLS || self.is_late() {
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
            let known = current.known(actor, 0)?;
            self.has_gaps |= !known.is_complete;
            actions.extend(known.moves.into_iter().map(|play| Action::of(actor, play)));
        }
        actions.extend(current.when_time_is_up()?);
        for seat in self.history.active_seats().iter().filter(|_| forfeit) {
            actions.push(Action::Forfeit(seat));
            actions.extend(current.can_time_out(seat)?.then_some(Action::TimeOut(seat)));
        }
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
        self.history.report_progress(match action {
            Action::Move(..) | Action::Chance(_) => checks::MOVES,
            Action::DefaultMove(_) | Action::Expire | Action::TimeOut(_) => checks::TIMING,
            Action::Forfeit(_) => checks::FORFEIT,
        })?;
        self.history.advance(action)
    }

    fn is_late(&self) -> bool {
        self.job.time_limit.is_some_and(|limit| self.began.elapsed() > limit)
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
