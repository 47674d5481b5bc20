//! The steps and positions of the game that is being played.

use anyhow::Result;
use parlor_core::rules::{Seats, Setup, Turn, Viewer};
use parlor_plugins::Actor;

use super::Position;
use crate::wire::{Action, Report, Step};

pub(crate) struct History<'a> {
    pub setup: &'a Setup,
    /// Each step, and the position in which it was taken.
    pub past: Vec<(Position<'a>, Step)>,
    pub current: Position<'a>,
}

impl Action {
    pub(crate) fn of(actor: Actor, code: u64) -> Self {
        match actor {
            Actor::Seat(seat) => Self::Move { seat, code },
            Actor::Chance => Self::Draw(code),
        }
    }

    /// `None` for a forfeit.
    pub(crate) fn as_move(self) -> Option<(Actor, u64)> {
        match self {
            Self::Move { seat, code } => Some((Actor::Seat(seat), code)),
            Self::Draw(code) => Some((Actor::Chance, code)),
            Self::Forfeit(_) => None,
        }
    }
}

impl<'a> Position<'a> {
    /// `None` after a forfeit that the game leaves to the engine.
    pub(crate) fn take(&self, action: Action) -> Result<Option<Self>> {
        match action {
            Action::Move { seat, code } => self.after(Actor::Seat(seat), code).map(Some),
            Action::Draw(code) => self.after(Actor::Chance, code).map(Some),
            Action::Forfeit(seat) => self.forfeit(seat),
        }
    }
}

impl History<'_> {
    /// Reports the check and the step that are starting, so that the kit can name them after a
    /// crash.
    pub(crate) fn report_progress(&self, check: &str) -> Result<()> {
        let last = self.past.last().map(|(_, step)| step.clone());
        self.current.under_test.send(&Report::At {
            check: check.into(),
            depth: self.past.len(),
            last,
        })
    }

    /// Takes the action. Returns false for a forfeit that the game leaves to the engine.
    pub(crate) fn advance(&mut self, action: Action) -> Result<bool> {
        let Some(next) = self.current.take(action)? else { return Ok(false) };
        let text = match action.as_move() {
            Some((actor, code)) => self.current.write(actor, code, Viewer::Referee)?,
            None => String::new(),
        };
        self.past.push((std::mem::replace(&mut self.current, next), Step { action, text }));
        Ok(true)
    }

    pub(crate) fn go_back(&mut self) {
        if let Some((before, _)) = self.past.pop() {
            self.current = before;
        }
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = Action> {
        self.past.iter().map(|(_, step)| step.action)
    }

    /// The seats that can still give up.
    pub(crate) fn active_seats(&self) -> Seats {
        let seats = if self.current.is_over() { 0 } else { self.setup.seats };
        (0..seats).filter(|&seat| !self.actions().any(|it| it == Action::Forfeit(seat))).collect()
    }

    /// Adapts an action to this position, or returns `None` if it is not possible here. After
    /// shrinking has removed earlier steps, a move may belong to another seat.
    pub(crate) fn adapt(&self, action: Action) -> Result<Option<Action>> {
        let movers = self.current.turn.movers();
        Ok(match (action, &self.current.turn) {
            (Action::Forfeit(seat), _) => self.active_seats().contains(seat).then_some(action),
            (Action::Draw(code), &Turn::Chance(count)) => (code < count).then_some(action),
            (Action::Move { seat, code }, Turn::Seats(_)) => {
                let seat = movers.iter().min_by_key(|&mover| mover != seat).unwrap_or(seat);
                let listed = self.current.codes(Actor::Seat(seat))?.0.contains(&code);
                listed.then_some(Action::Move { seat, code })
            }
            _ => None,
        })
    }
}
