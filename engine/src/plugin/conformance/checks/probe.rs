//! What a check is given.

use std::fmt::{Debug, Display};

use anyhow::{Result, bail};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use crate::plugin::Actor;
use crate::plugin::conformance::examiner::{Position, Trail};
use crate::plugin::conformance::wire::{Focus, Job};
use crate::rules::Description;

const MOVES_TRIED: usize = 24;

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

    /// Legal moves and chance outcomes: some of each actor's, or all while shrinking.
    pub fn moves(&self) -> Result<Vec<(Actor, u64)>> {
        let mut moves = Vec::new();
        for actor in self.here.actors() {
            let mut codes = self.here.codes(actor)?.0;
            if !self.thorough && codes.len() > MOVES_TRIED {
                codes = codes.partial_shuffle(&mut self.noise.clone(), MOVES_TRIED).0.to_vec();
            }
            moves.extend(codes.into_iter().map(|code| (actor, code)));
        }
        Ok(moves)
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
