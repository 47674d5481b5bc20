//! Checks that picking cells and filling in inputs, as a client would, makes exactly the legal moves.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, bail, ensure};
use parlor_core::rules::{MAX_PICKS, Scene, Seat, State, Viewer};
use parlor_plugins::Actor;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::{Check, CheckContext, Frequency, inputs};
use crate::describe::{Label, Quoted};
use crate::runner::Position;

pub(crate) const CHECK: Check = Check {
    name: "picking",
    promise: "picking a scene's cells makes every legal move, and nothing else",
    frequency: Frequency::Often,
    run,
};

/// A walk stops after this many scenes, and then cannot tell whether a move is missing.
const MAX_SCENES: usize = 400;
/// A walk is slow where a seat has more moves than this, so it is made at few such positions.
const FEW_MOVES: usize = 4;
const MANY_MOVES_ONE_IN: u32 = 16;

fn run(context: &mut CheckContext) -> Result<()> {
    let current = context.current;
    for viewer in context.viewers() {
        let Viewer::Seat(seat) = viewer else { continue };
        let is_due = current.may_move(viewer)
            && (context.one_in(MANY_MOVES_ONE_IN)
                || current.listed(Actor::Seat(seat))?.moves.len() <= FEW_MOVES);
        if is_due && current.scene(viewer, &[])?.is_some() {
            // Picks that lead to the same scene nearly always continue alike, so the first walk
            // merges them. The slower walk without merging only confirms a failure.
            let mut gap = |merges| Walk::new(current, seat, merges)?.find_gap(&mut context.rng);
            if gap(true)?.is_some()
                && let Some(why) = gap(false)?
            {
                bail!(why);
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
    /// Whether the seat may type any move, so that the scene need not offer them all.
    is_free_text: bool,
    /// The text of each legal move that nothing has made yet, and the state that it leads to.
    unreached: Vec<(String, State)>,
    /// Whether some inputs have made a legal move.
    has_good_inputs: bool,
    /// A move that inputs made, and why it was refused.
    refused_filling: Option<String>,
    seen: HashSet<String>,
    drawn: usize,
}

impl<'a> Walk<'a> {
    fn new(current: &'a Position<'a>, seat: Seat, merges: bool) -> Result<Self> {
        let actor = Actor::Seat(seat);
        let known = current.known(actor, current.fingerprint())?;
        let unreached = known.moves.iter().take(MAX_SCENES).map(|play| {
            Ok((current.write(actor, play, Viewer::Seat(seat))?, current.after(actor, play)?.state))
        });
        Ok(Self {
            current,
            seat,
            merges,
            is_free_text: known.are_examples,
            unreached: unreached.collect::<Result<_>>()?,
            has_good_inputs: false,
            refused_filling: None,
            seen: HashSet::new(),
            drawn: 0,
        })
    }

    /// Says what the scene cannot do and should, if the walk was complete.
    fn find_gap(mut self, rng: &mut SmallRng) -> Result<Option<String>> {
        self.visit(&mut Vec::new(), rng)?;
        let (seat, missing) = (self.seat, self.unreached.first().map(|(text, _)| Quoted(text)));
        Ok(match (missing, self.refused_filling) {
            _ if self.drawn == MAX_SCENES => None,
            // A text that the game takes may be beyond guessing, so refusals alone prove nothing.
            (Some(missing), Some(refused)) if !self.has_good_inputs => Some(format!(
                "the inputs of seat {seat} make {refused}; they cannot make the legal move {missing}"
            )),
            (Some(missing), _) if !self.is_free_text => {
                Some(format!("no picks of seat {seat} make the legal move {missing}"))
            }
            _ => None,
        })
    }

    fn visit(&mut self, picks: &mut Vec<String>, rng: &mut SmallRng) -> Result<()> {
        if self.drawn == MAX_SCENES {
            return Ok(());
        }
        self.drawn += 1;
        let scene = self.current.scene(Viewer::Seat(self.seat), picks)?;
        let scene = scene
            .ok_or_else(|| anyhow!("draw() writes nothing after the picks {}", Label(&*picks)))?;
        if self.merges && !self.seen.insert(scene.to_string()) {
            return Ok(());
        }
        self.check_scene(&scene, picks)
            .with_context(|| format!("seat {} picks {}", self.seat, Label(&*picks)))?;
        let mut next: Vec<&str> = scene.next().collect();
        ensure!(
            next.is_empty() || picks.len() < MAX_PICKS,
            "a cell is still pickable after {MAX_PICKS} picks: {}",
            Label(&*picks)
        );
        next.shuffle(rng);
        for id in next {
            picks.push(id.into());
            self.visit(picks, rng)?;
            picks.pop();
        }
        Ok(())
    }

    fn check_scene(&mut self, scene: &Scene, picks: &[String]) -> Result<()> {
        if !scene.inputs.is_empty() {
            self.check_inputs(scene)?;
        }
        if !scene.play.is_empty() {
            return self.play(&scene.play)?.map_err(|refused| anyhow!("that makes {refused}"));
        }
        let is_left_to_typing = self.is_free_text && picks.is_empty();
        ensure!(
            scene.next().next().is_some() || !scene.inputs.is_empty() || is_left_to_typing,
            "there is no move, and nothing more to pick"
        );
        Ok(())
    }

    fn check_inputs(&mut self, scene: &Scene) -> Result<()> {
        let made = self.unreached.extract_if(.., |(text, _)| inputs::can_make(scene, text));
        self.has_good_inputs |= made.count() > 0;
        for text in inputs::fillings(scene) {
            match self.play(text.trim())? {
                Ok(()) => self.has_good_inputs = true,
                Err(refused) => _ = self.refused_filling.get_or_insert(refused),
            }
        }
        Ok(())
    }

    /// Plays a move that the scene made. The inner error has the move and the game's refusal.
    fn play(&mut self, text: &str) -> Result<Result<(), String>> {
        Ok(match self.current.try_text(Actor::Seat(self.seat), text)? {
            Ok((_, state)) => {
                self.unreached.retain(|(_, after)| *after != state);
                Ok(())
            }
            Err(why) => Err(format!("{}, which is refused: {why}", Quoted(text))),
        })
    }
}
