//! The context that each check is given.

use anyhow::Result;
use parlor_core::rules::{Description, Effort, Seat, Seats, Viewer};
use parlor_plugins::{Actor, Move};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::runner::{History, Position};
use crate::wire::{CheckFilter, Job};

const MOVES_TRIED: usize = 16;
const ACTORS_TRIED: usize = 3;
const STRONG_ONE_IN: u32 = 64;

pub(crate) struct CheckContext<'a> {
    pub history: &'a History<'a>,
    pub current: &'a Position<'a>,
    pub game: &'a Description,
    /// Seeded from the position and not from the path to it, so that a failure survives shrinking.
    pub rng: SmallRng,
    pub max_steps: u32,
    is_shrinking: bool,
}

impl<'a> CheckContext<'a> {
    pub(crate) fn new(history: &'a History<'a>, job: &Job) -> Self {
        let current = &history.current;
        Self {
            history,
            current,
            game: current.under_test.library.description(),
            rng: SmallRng::seed_from_u64(job.seed ^ current.fingerprint()),
            max_steps: job.max_steps,
            is_shrinking: job.filter != CheckFilter::All,
        }
    }

    /// Chance, or some of the seats that may move.
    pub(crate) fn actors(&self) -> Vec<Actor> {
        self.sample_of(ACTORS_TRIED, self.current.actors())
    }

    /// Some of those actors' listed or proposed moves, or chance outcomes.
    pub(crate) fn moves(&self) -> Result<Vec<(Actor, Move)>> {
        let mut moves = Vec::new();
        for actor in self.actors() {
            let known = self.current.known(actor, self.rng.clone().random())?.moves;
            moves.extend(self.sample_of(MOVES_TRIED, known).into_iter().map(|play| (actor, play)));
        }
        Ok(moves)
    }

    /// Some of the seats that are waited for, of the optional ones and of the others, and a
    /// spectator.
    pub(crate) fn viewers(&self) -> Vec<Viewer> {
        let current = self.current;
        let idle = Seats::all(current.seats) - current.movers();
        let groups = [current.waited_for(), current.phase.optional, idle];
        let seats = groups.into_iter().flat_map(|seats| self.sample_of(1, seats.iter().collect()));
        seats.map(Viewer::Seat).chain([Viewer::Spectator]).collect()
    }

    /// Some of the seats that can still give up.
    pub(crate) fn active_seats(&self) -> Vec<Seat> {
        self.sample_of(2, self.history.active_seats().iter().collect())
    }

    /// The strong effort is slow, so it is tried at few positions.
    pub(crate) fn efforts(&mut self) -> Vec<Effort> {
        let strong = self.rng.random_ratio(1, STRONG_ONE_IN).then_some(Effort::Strong);
        [Effort::Casual, Effort::Quick].into_iter().chain(strong).collect()
    }

    /// Whether to do something slow at this position. While shrinking, it is always done.
    pub(crate) fn one_in(&mut self, positions: u32) -> bool {
        self.is_shrinking || self.rng.random_ratio(1, positions)
    }

    /// Samples a few items, to keep a big game quick. While shrinking, it returns them all.
    pub(crate) fn sample_of<T: Clone>(&self, limit: usize, items: Vec<T>) -> Vec<T> {
        if self.is_shrinking || items.len() <= limit {
            return items;
        }
        items.sample(&mut self.rng.clone(), limit).cloned().collect()
    }
}
