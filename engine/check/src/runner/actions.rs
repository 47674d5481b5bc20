//! Takes any kind of step from a position, and plays at random.

use anyhow::{Result, anyhow, ensure};
use parlor_core::rules::{Seat, Turn, Viewer};
use parlor_plugins::{Actor, Move};
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::Position;
use super::moves::random_order;
use crate::describe::{Label, Quoted};
use crate::wire::{Action, Step};

/// While a seat is waited for, a phase's time is up at one random step in this many.
const TIME_IS_UP_ONE_IN: u32 = 12;
/// While a seat is waited for, an optional seat moves at one random step in this many.
const OPTIONAL_ONE_IN: u32 = 4;
/// A failure in random play names this many of the last steps.
pub(crate) const STEPS_NAMED: usize = 16;
/// Comes before the steps that a check played beyond the position that it was given.
pub(crate) const LOOKING_AHEAD: &str = "if play goes on with";

impl Action {
    pub(crate) fn of(actor: Actor, play: Move) -> Self {
        match actor {
            Actor::Seat(seat) => Self::Move(seat, play),
            Actor::Chance => Self::Chance(play),
        }
    }

    pub(crate) fn as_move(&self) -> Option<(Actor, &Move)> {
        match self {
            Self::Move(seat, play) => Some((Actor::Seat(*seat), play)),
            Self::Chance(outcome) => Some((Actor::Chance, outcome)),
            Self::DefaultMove(_) | Self::Expire | Self::Forfeit(_) | Self::TimeOut(_) => None,
        }
    }

    /// The seat that leaves the game by this action.
    pub(crate) fn leaver(&self) -> Option<Seat> {
        match self {
            Self::Forfeit(seat) | Self::TimeOut(seat) => Some(*seat),
            Self::Move(..) | Self::Chance(_) | Self::DefaultMove(_) | Self::Expire => None,
        }
    }
}

impl<'a> Position<'a> {
    /// `None` if the game leaves what follows to the engine.
    pub(crate) fn take(&self, action: &Action) -> Result<Option<Self>> {
        match *action {
            Action::Move(seat, ref play) => self.after(Actor::Seat(seat), play).map(Some),
            Action::Chance(ref outcome) => self.after(Actor::Chance, outcome).map(Some),
            Action::DefaultMove(seat) => self.play_default_move(seat),
            Action::Expire => self.expire(),
            Action::Forfeit(seat) => self.forfeit(seat),
            Action::TimeOut(seat) => {
                self.time_out(seat)?.map_or_else(|| self.forfeit(seat), |next| Ok(Some(next)))
            }
        }
    }

    /// An action that is possible here, with the text that a report shows for it.
    pub(crate) fn step(&self, action: Action) -> Result<Step> {
        let text = match (&action, action.as_move()) {
            (&Action::DefaultMove(seat), _) => self.default_move(seat)?.unwrap_or_default(),
            (_, Some((actor, play))) => self.write(actor, play, Viewer::Referee)?,
            (_, None) => String::new(),
        };
        Ok(Step { action, text })
    }

    pub(crate) fn default_move(&self, seat: Seat) -> Result<Option<String>> {
        let what = format_args!("default_move(seat {seat})");
        self.under_test.call(what, |game| game.default_move(&self.state, seat))
    }

    fn play_default_move(&self, seat: Seat) -> Result<Option<Self>> {
        let Some(text) = self.default_move(seat)? else { return Ok(None) };
        let (_, state) = self.try_text(Actor::Seat(seat), &text)?.map_err(|why| {
            anyhow!("the default move of seat {seat}, {}, is refused: {why}", Quoted(&text))
        })?;
        self.with(state).map(Some)
    }

    fn expire(&self) -> Result<Option<Self>> {
        let phase = format_args!("phase {} {}", self.phase.number, Quoted(&self.phase_name));
        let state = self.under_test.call(format_args!("expire()"), |it| it.expire(&self.state))?;
        let Some(state) = state else {
            ensure!(
                !self.waited_for().is_empty(),
                "expire() does nothing when the time of {phase} is up, and no seat is waited for, \
                 so the game would be stuck"
            );
            return Ok(None);
        };
        let next = self.with(state).map_err(|why| why.context("after expire()"))?;
        ensure!(
            next.is_over() || next.phase.number != self.phase.number,
            "after expire(), the game is still in {phase}: it must be over, or in a phase with \
             another number"
        );
        Ok(Some(next))
    }

    /// `None` if the game has no ruling of its own, so that the seat forfeits.
    pub(crate) fn time_out(&self, seat: Seat) -> Result<Option<Self>> {
        let what = format_args!("time_out(seat {seat})");
        let state = self.under_test.call(what, |game| game.time_out(&self.state, seat))?;
        state.map(|state| self.with(state)).transpose()
    }

    /// What the engine does next if the phase's time is up. `None` if it has no length.
    pub(crate) fn when_time_is_up(&self) -> Result<Option<Action>> {
        if !self.phase.is_timed() {
            return Ok(None);
        }
        for seat in self.waited_for().iter() {
            if self.default_move(seat)?.is_some() {
                return Ok(Some(Action::DefaultMove(seat)));
            }
        }
        Ok(Some(Action::Expire))
    }

    /// Whether the engine could ask `time_out()` about the seat here.
    pub(crate) fn can_time_out(&self, seat: Seat) -> Result<bool> {
        let is_clocked = self.abilities().timing && self.waited_for().contains(seat);
        Ok(is_clocked && self.default_move(seat)?.is_none())
    }

    /// Picks a random move or chance outcome. Returns `None` if nobody may move.
    pub(crate) fn random_move(&self, rng: &mut SmallRng) -> Result<Option<(Actor, Move)>> {
        let movers = match self.turn {
            Turn::Chance(count) => {
                return Ok(Some((Actor::Chance, Move::Code(rng.random_range(0..count)))));
            }
            Turn::Shuffle(count) => {
                return Ok(Some((Actor::Chance, Move::Order(random_order(count, rng)))));
            }
            _ if self.waited_for().is_empty() || rng.random_ratio(1, OPTIONAL_ONE_IN) => {
                self.movers()
            }
            _ => self.waited_for(),
        };
        let Some(actor) = movers.iter().choose(rng).map(Actor::Seat) else { return Ok(None) };
        let known = self.known(actor, rng.random())?;
        Ok(known.moves.choose(rng).map(|play| (actor, play.clone())))
    }

    /// Picks a random move, or lets the phase's time run out. Returns `None` if the game is over.
    pub(crate) fn random_action(&self, rng: &mut SmallRng) -> Result<Option<Action>> {
        // If nobody is waited for, each optional seat gets about one move in a phase.
        let one_in = match self.waited_for().is_empty() {
            true => self.movers().0.count_ones() + 1,
            false => TIME_IS_UP_ONE_IN,
        };
        if self.phase.is_timed() && rng.random_ratio(1, one_in) {
            return self.when_time_is_up();
        }
        Ok(self.random_move(rng)?.map(|(actor, play)| Action::of(actor, play)))
    }

    /// Plays a random game from here for at most `max_steps`, and gives each new position to `visit`.
    /// Returns the last position. A failure names the steps that led to it.
    pub(crate) fn random_play(
        &self,
        max_steps: usize,
        rng: &mut SmallRng,
        mut visit: impl FnMut(&Self) -> Result<()>,
    ) -> Result<Self> {
        let (mut last, mut path) = (self.clone(), std::collections::VecDeque::new());
        let mut taken = 0;
        let mut play = || -> Result<()> {
            while taken < max_steps
                && let Some(action) = last.random_action(rng)?
            {
                let Some(next) = last.take(&action)? else { continue };
                if path.len() == STEPS_NAMED {
                    path.pop_front();
                }
                path.push_back((std::mem::replace(&mut last, next), action));
                taken += 1;
                visit(&last)?;
            }
            Ok(())
        };
        let Err(why) = play() else { return Ok(last) };
        let steps = path.into_iter().filter_map(|(before, action)| before.step(action).ok());
        let steps: Vec<String> = steps.map(|step| format!("({step})")).collect();
        Err(match taken {
            0 => why,
            1..=STEPS_NAMED => why.context(format!("{LOOKING_AHEAD} {}", Label(steps))),
            _ => why.context(format!("{taken} steps later, which end with {}", Label(steps))),
        })
    }
}
