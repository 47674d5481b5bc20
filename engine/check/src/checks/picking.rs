//! Checks that picking cells in a scene, as a client would, makes exactly the legal moves.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, anyhow, bail, ensure};
use parlor_core::rules::{MAX_PICKS, Scene, Seat, State, Viewer};
use parlor_plugins::Actor;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::{Check, CheckContext, Frequency};
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: "picking",
    promise: "picking a scene's cells makes every legal move, and nothing else",
    frequency: Frequency::Sometimes,
    run,
};

/// A walk stops after this many scenes, and then cannot tell whether a move is missing.
const MAX_SCENES: usize = 400;

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    for viewer in context.viewers() {
        let Viewer::Seat(seat) = viewer else { continue };
        if current.turn.movers().contains(seat) && current.scene(viewer, &[])?.is_some() {
            // Picks that lead to the same scene nearly always continue alike, so the first walk
            // merges them. The slower walk without merging only confirms a failure.
            let mut missing = |merges| Walk::new(current, seat, merges)?.missing(&mut context.rng);
            if missing(true)?.is_some()
                && let Some(code) = missing(false)?
            {
                let text = current.write(Actor::Seat(seat), code, viewer)?;
                bail!("no picks of seat {seat} make the legal move {text:?}");
            }
        }
    }
    Ok(())
}

/// A depth-first walk through the sequences of picks that a seat can make.
struct Walk<'a> {
    current: &'a Position<'a>,
    seat: Seat,
    /// Whether to skip a scene that other picks have already led to.
    merges: bool,
    /// Each legal move that no picks have made yet, by the state that it leads to.
    unreached: HashMap<State, u64>,
    seen: HashSet<String>,
    drawn: usize,
}

impl<'a> Walk<'a> {
    fn new(current: &'a Position<'a>, seat: Seat, merges: bool) -> Result<Self> {
        let actor = Actor::Seat(seat);
        let codes = current.codes(actor)?.0.into_iter().take(MAX_SCENES);
        let unreached = codes.map(|code| Ok((current.after(actor, code)?.state, code)));
        let unreached = unreached.collect::<Result<_>>()?;
        Ok(Self { current, seat, merges, unreached, seen: HashSet::new(), drawn: 0 })
    }

    /// Returns a legal move that no sequence of picks makes, if the walk was complete.
    fn missing(mut self, rng: &mut SmallRng) -> Result<Option<u64>> {
        self.visit(&mut Vec::new(), rng)?;
        Ok(self.unreached.into_values().min().filter(|_| self.drawn < MAX_SCENES))
    }

    fn visit(&mut self, picks: &mut Vec<String>, rng: &mut SmallRng) -> Result<()> {
        if self.drawn == MAX_SCENES {
            return Ok(());
        }
        self.drawn += 1;
        let scene = self.current.scene(Viewer::Seat(self.seat), picks)?;
        let scene = scene.ok_or_else(|| anyhow!("draw() writes nothing after picks {picks:?}"))?;
        if self.merges && !self.seen.insert(scene.to_string()) {
            return Ok(());
        }
        self.check_scene(&scene).with_context(|| format!("seat {} picks {picks:?}", self.seat))?;
        let mut next: Vec<&str> = scene.next().collect();
        ensure!(
            next.is_empty() || picks.len() < MAX_PICKS,
            "a cell is still pickable after {MAX_PICKS} picks: {picks:?}"
        );
        next.shuffle(rng);
        for id in next {
            picks.push(id.into());
            self.visit(picks, rng)?;
            picks.pop();
        }
        Ok(())
    }

    fn check_scene(&mut self, scene: &Scene) -> Result<()> {
        let (actor, text) = (Actor::Seat(self.seat), &scene.play);
        if text.is_empty() {
            ensure!(scene.next().next().is_some(), "there is no move, and nothing more to pick");
            return Ok(());
        }
        let refused = |why| anyhow!("that makes {text:?}, which is refused: {why}");
        let code = self.current.parse(actor, text)?.map_err(refused)?;
        self.unreached.remove(&self.current.try_apply(actor, code)?.map_err(refused)?);
        Ok(())
    }
}
