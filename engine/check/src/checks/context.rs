//! The context that each check is given, and a helper to compare two answers.

use std::fmt::{Debug, Display};

use anyhow::{Result, bail};
use parlor_core::rules::{Description, Effort, Seat, Viewer};
use parlor_plugins::Actor;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::runner::{History, Position};
use crate::wire::{CheckFilter, Job};

const MOVES_TRIED: usize = 16;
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

    /// Some of each actor's legal moves or chance outcomes.
    pub(crate) fn moves(&self) -> Result<Vec<(Actor, u64)>> {
        let mut moves = Vec::new();
        for actor in self.current.actors() {
            let codes = self.sample_of(MOVES_TRIED, self.current.codes(actor)?.0);
            moves.extend(codes.into_iter().map(|code| (actor, code)));
        }
        Ok(moves)
    }

    /// Some of the seats that are to move, some of the others, and a spectator.
    pub(crate) fn viewers(&self) -> Vec<Viewer> {
        let movers = self.current.turn.movers();
        let (moving, waiting) = (0..self.current.seats).partition(|&seat| movers.contains(seat));
        let seats = [moving, waiting].into_iter().flat_map(|seats| self.sample_of(1, seats));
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

    /// Samples a few items, to keep a big game quick. While shrinking, it returns them all.
    fn sample_of<T: Copy>(&self, limit: usize, items: Vec<T>) -> Vec<T> {
        if self.is_shrinking || items.len() <= limit {
            return items;
        }
        items.sample(&mut self.rng.clone(), limit).copied().collect()
    }
}

/// Fails unless the values are equal. The error has `what` and the part where they first differ.
pub(crate) fn ensure_equal<T: PartialEq + Debug>(
    one: &T,
    other: &T,
    what: impl Display,
) -> Result<()> {
    const BEFORE: usize = 30;
    const SHOWN: usize = 80;
    if one == other {
        return Ok(());
    }
    let (one, other) = (format!("{one:?}"), format!("{other:?}"));
    let shared = one.chars().zip(other.chars()).take_while(|(one, other)| one == other).count();
    let skipped = shared.saturating_sub(BEFORE);
    let excerpt = |text: &str| {
        let dots = |cut| if cut { "..." } else { "" };
        let shown: String = text.chars().skip(skipped).take(SHOWN).collect();
        format!("{}{shown}{}", dots(skipped > 0), dots(text.chars().count() > skipped + SHOWN))
    };
    bail!("{what}\n           {}\n           {}", excerpt(&one), excerpt(&other))
}
