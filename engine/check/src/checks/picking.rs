//! Walks through a seat's picks, as a client would.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, anyhow, bail, ensure};
use parlor_core::rules::{MAX_PICKS, Scene, Seat, State, Viewer};
use parlor_plugins::Actor;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::{Check, Probe, When};
use crate::examiner::Position;

pub const CHECK: Check = Check {
    name: "picking",
    promise: "picking a scene's cells makes every legal move, and nothing else",
    when: When::Sometimes,
    run,
};

/// A walk that takes more scenes than this ends early, and cannot tell that a move is missing.
const MOST_SCENES: usize = 400;

fn run(probe: &mut Probe) -> Result<()> {
    let here = probe.here;
    for viewer in probe.viewers() {
        let Viewer::Seat(seat) = viewer else { continue };
        if here.turn.movers().contains(seat) && here.scene(viewer, &[])?.is_some() {
            // Picks that give one scene nearly always go on alike, and are only told apart to
            // be sure of a failure.
            let mut missing = |merges| Walk::new(here, seat, merges)?.missing(&mut probe.noise);
            if missing(true)?.is_some()
                && let Some(code) = missing(false)?
            {
                let text = here.write(Actor::Seat(seat), code, viewer)?;
                bail!("no picks of seat {seat} make the legal move {text:?}");
            }
        }
    }
    Ok(())
}

struct Walk<'a> {
    here: &'a Position<'a>,
    seat: Seat,
    merges: bool,
    /// Each legal move that no picks have made yet, by the state that it leads to.
    unmade: HashMap<State, u64>,
    seen: HashSet<String>,
    drawn: usize,
}

impl<'a> Walk<'a> {
    fn new(here: &'a Position<'a>, seat: Seat, merges: bool) -> Result<Self> {
        let actor = Actor::Seat(seat);
        let codes = here.codes(actor)?.0.into_iter().take(MOST_SCENES);
        let unmade = codes.map(|code| Ok((here.after(actor, code)?.state, code)));
        let unmade = unmade.collect::<Result<_>>()?;
        Ok(Self { here, seat, merges, unmade, seen: HashSet::new(), drawn: 0 })
    }

    fn missing(mut self, noise: &mut SmallRng) -> Result<Option<u64>> {
        self.visit(&mut Vec::new(), noise)?;
        Ok(self.unmade.into_values().min().filter(|_| self.drawn < MOST_SCENES))
    }

    fn visit(&mut self, picks: &mut Vec<String>, noise: &mut SmallRng) -> Result<()> {
        if self.drawn == MOST_SCENES {
            return Ok(());
        }
        self.drawn += 1;
        let scene = self.here.scene(Viewer::Seat(self.seat), picks)?;
        let scene = scene.ok_or_else(|| anyhow!("draw() writes nothing after picks {picks:?}"))?;
        if self.merges && !self.seen.insert(scene.to_string()) {
            return Ok(());
        }
        self.judge(&scene).with_context(|| format!("seat {} picks {picks:?}", self.seat))?;
        let mut next: Vec<&str> = scene.next().collect();
        ensure!(
            next.is_empty() || picks.len() < MAX_PICKS,
            "a cell is still pickable after {MAX_PICKS} picks: {picks:?}"
        );
        next.shuffle(noise);
        for id in next {
            picks.push(id.into());
            self.visit(picks, noise)?;
            picks.pop();
        }
        Ok(())
    }

    fn judge(&mut self, scene: &Scene) -> Result<()> {
        let (actor, text) = (Actor::Seat(self.seat), &scene.play);
        if text.is_empty() {
            ensure!(scene.next().next().is_some(), "there is no move, and nothing more to pick");
            return Ok(());
        }
        let refused = |why| anyhow!("that makes {text:?}, which is refused: {why}");
        let code = self.here.parse(actor, text)?.map_err(refused)?;
        self.unmade.remove(&self.here.try_code(actor, code)?.map_err(refused)?);
        Ok(())
    }
}
