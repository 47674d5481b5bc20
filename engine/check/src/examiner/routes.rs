//! The ways through a game, and which checks run along them.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use rand::rngs::SmallRng;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use super::{Position, Subject, Trail};
use crate::checks::{self, CHECKS, Probe, When};
use crate::wire::{Action, Focus, Job, Note, Passed, Route};

/// This many positions of a game are all checked. Later ones thin out, so long games stay quick.
const DENSE_STEPS: u32 = 12;
const SOMETIMES_ONE_IN: u32 = 24;
/// A check tries random input, so shrinking repeats it lest a failure be missed.
const FOCUSED_RUNS: usize = 4;
/// A search gives up after this many calls.
const SEARCH_CALLS: u64 = 300_000;

struct Walk<'a> {
    job: &'a Job,
    trail: Trail<'a>,
    checked: usize,
}

pub fn travel<'a>(subject: &'a Subject, job: &'a Job) -> Result<Note> {
    let here = match Position::start(subject, &job.setup)? {
        Ok(here) => here,
        Err(why) => return Ok(Note::Refused(why.to_string())),
    };
    let trail = Trail { setup: &job.setup, past: Vec::new(), here };
    let mut walk = Walk { job, trail, checked: 0 };
    let mut passed = Passed::default();
    match &job.route {
        &Route::Random { most, forfeit } => {
            walk.random(most, forfeit)?;
            walk.trail.announce(checks::MATCHES)?;
            passed.next_game = checks::next_game(&walk.trail)?;
        }
        Route::Follow(actions) => walk.follow(actions)?,
        &Route::Search { most, forfeit } => passed.exhaustive = walk.search(most, forfeit)?,
        Route::Replay { actions, fingerprints } => walk.replay(actions, fingerprints)?,
    }
    let Walk { trail, checked, .. } = walk;
    let positions = trail.past.iter().map(|(position, _)| position).chain([&trail.here]);
    Ok(Note::Passed(Passed {
        actions: trail.actions().collect(),
        fingerprints: positions.map(Position::fingerprint).collect(),
        positions: checked,
        found_secret: subject.found_secret.get(),
        ..passed
    }))
}

impl Walk<'_> {
    fn random(&mut self, most: usize, forfeit: bool) -> Result<()> {
        let mut noise = SmallRng::seed_from_u64(self.job.seed);
        let forfeit_at = forfeit.then(|| noise.random_range(0..DENSE_STEPS as usize));
        while self.trail.past.len() < most && !self.trail.here.is_over() {
            let depth = self.trail.past.len();
            let focused = self.job.focus != Focus::All;
            if focused || noise.random_range(0..=depth as u32) < DENSE_STEPS {
                let rare = noise.random_ratio(1, SOMETIMES_ONE_IN);
                self.inspect(if rare { When::Sometimes } else { When::Often })?;
            }
            if forfeit_at == Some(depth)
                && let Some(seat) = self.trail.stayers().iter().choose(&mut noise)
                && self.advance(Action::Forfeit(seat))?
            {
                continue;
            }
            self.trail.announce(checks::MOVES)?;
            let Some((actor, code)) = self.trail.here.pick(&mut noise)? else { break };
            self.trail.advance(Action::of(actor, code))?;
        }
        self.inspect(When::Last)
    }

    fn follow(&mut self, actions: &[Action]) -> Result<()> {
        self.inspect(When::Last)?;
        for &action in actions {
            self.trail.announce(checks::MOVES)?;
            if let Some(action) = self.trail.fit(action)?
                && self.advance(action)?
            {
                self.inspect(When::Last)?;
            }
        }
        Ok(())
    }

    fn replay(&mut self, actions: &[Action], fingerprints: &[u64]) -> Result<()> {
        let mut actions = actions.iter();
        for &expected in fingerprints {
            self.trail.announce(checks::REPLAY)?;
            ensure!(
                self.trail.here.fingerprint() == expected,
                "another process reaches a state with other bytes: does it hold a pointer?"
            );
            actions.next().map(|&action| self.trail.advance(action)).transpose()?;
        }
        Ok(())
    }

    /// Whether it saw every position within `most` steps.
    fn search(&mut self, most: usize, forfeit: bool) -> Result<bool> {
        for depth in 0..=most {
            if !self.descend(depth, forfeit, &mut HashSet::new())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn descend(
        &mut self,
        left: usize,
        forfeit: bool,
        seen: &mut HashSet<(usize, u64)>,
    ) -> Result<bool> {
        let here = &self.trail.here;
        if here.subject.calls() > SEARCH_CALLS {
            return Ok(false);
        }
        if !seen.insert((left, here.fingerprint())) {
            return Ok(true);
        }
        if left == 0 {
            return self.inspect(When::Last).map(|()| true);
        }
        self.trail.announce(checks::MOVES)?;
        let mut actions = Vec::new();
        for actor in here.actors() {
            actions.extend(here.codes(actor)?.0.into_iter().map(|code| Action::of(actor, code)));
        }
        actions.extend(self.trail.stayers().iter().filter(|_| forfeit).map(Action::Forfeit));
        for action in actions {
            if self.advance(action)? {
                let whole = self.descend(left - 1, forfeit, seen)?;
                self.trail.go_back();
                if !whole {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn advance(&mut self, action: Action) -> Result<bool> {
        let is_move = action.as_move().is_some();
        self.trail.announce(if is_move { checks::MOVES } else { checks::FORFEIT })?;
        self.trail.advance(action)
    }

    /// Runs the checks that are due at least this often.
    fn inspect(&mut self, occasion: When) -> Result<()> {
        self.checked += 1;
        let due = |check: &&checks::Check| match &self.job.focus {
            Focus::All => check.when <= occasion,
            Focus::Only(name) => check.name == name,
        };
        CHECKS.iter().filter(due).try_for_each(|check| {
            self.trail.announce(check.name)?;
            let mut probe = Probe::new(&self.trail, self.job);
            let insists = self.job.focus != Focus::All && check.when != When::Last;
            (0..if insists { FOCUSED_RUNS } else { 1 }).try_for_each(|_| (check.run)(&mut probe))
        })
    }
}
