//! What a check is given.

use std::fmt::{Debug, Display};

use anyhow::{Result, bail};
use parlor_core::rules::{Description, Effort, Seat, Viewer};
use parlor_plugins::Actor;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::examiner::{Position, Trail};
use crate::wire::{Focus, Job};

const MOVES_TRIED: usize = 16;
const STRONG_ONE_IN: u32 = 64;

pub struct Probe<'a> {
    pub trail: &'a Trail<'a>,
    pub here: &'a Position<'a>,
    pub game: &'a Description,
    /// The same at the same position however it is reached, so that shrinking keeps a failure.
    pub noise: SmallRng,
    pub max_steps: u32,
    thorough: bool,
}

impl<'a> Probe<'a> {
    pub fn new(trail: &'a Trail<'a>, job: &Job) -> Self {
        let here = &trail.here;
        Self {
            trail,
            here,
            game: here.subject.library.description(),
            noise: SmallRng::seed_from_u64(job.seed ^ here.fingerprint()),
            max_steps: job.max_steps,
            thorough: job.focus != Focus::All,
        }
    }

    /// Some of each actor's legal moves or chance outcomes.
    pub fn moves(&self) -> Result<Vec<(Actor, u64)>> {
        let mut moves = Vec::new();
        for actor in self.here.actors() {
            let codes = self.some(MOVES_TRIED, self.here.codes(actor)?.0);
            moves.extend(codes.into_iter().map(|code| (actor, code)));
        }
        Ok(moves)
    }

    /// Some of the seats that are to move, some of the others, and a spectator.
    pub fn viewers(&self) -> Vec<Viewer> {
        let movers = self.here.turn.movers();
        let (moving, waiting) = (0..self.here.seats).partition(|&seat| movers.contains(seat));
        let seats = [moving, waiting].into_iter().flat_map(|seats| self.some(1, seats));
        seats.map(Viewer::Seat).chain([Viewer::Spectator]).collect()
    }

    /// Some of the seats that can still give up.
    pub fn stayers(&self) -> Vec<Seat> {
        self.some(2, self.trail.stayers().iter().collect())
    }

    /// The strong effort is slow, so it is tried at few positions.
    pub fn efforts(&mut self) -> Vec<Effort> {
        let strong = self.noise.random_ratio(1, STRONG_ONE_IN).then_some(Effort::Strong);
        [Effort::Casual, Effort::Quick].into_iter().chain(strong).collect()
    }

    /// A random few keep a big game quick. Shrinking takes them all.
    fn some<T: Copy>(&self, most: usize, items: Vec<T>) -> Vec<T> {
        if self.thorough || items.len() <= most {
            return items;
        }
        items.sample(&mut self.noise.clone(), most).copied().collect()
    }
}

/// Fails with `what`, and the place where two answers part.
pub fn alike<T: PartialEq + Debug>(one: &T, other: &T, what: impl Display) -> Result<()> {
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
