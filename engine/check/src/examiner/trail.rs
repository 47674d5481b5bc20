//! A game so far.

use anyhow::Result;
use parlor_core::rules::{Seats, Setup, Turn, Viewer};
use parlor_plugins::Actor;

use super::Position;
use crate::wire::{Action, Note, Step};

pub struct Trail<'a> {
    pub setup: &'a Setup,
    /// Each step, and the position in which it was taken.
    pub past: Vec<(Position<'a>, Step)>,
    pub here: Position<'a>,
}

impl Action {
    pub fn of(actor: Actor, code: u64) -> Self {
        match actor {
            Actor::Seat(seat) => Self::Move { seat, code },
            Actor::Chance => Self::Draw(code),
        }
    }

    /// `None` for a forfeit.
    pub fn as_move(self) -> Option<(Actor, u64)> {
        match self {
            Self::Move { seat, code } => Some((Actor::Seat(seat), code)),
            Self::Draw(code) => Some((Actor::Chance, code)),
            Self::Forfeit(_) => None,
        }
    }
}

impl<'a> Position<'a> {
    /// `None` after a forfeit that the game leaves to the engine.
    pub fn take(&self, action: Action) -> Result<Option<Self>> {
        match action {
            Action::Move { seat, code } => self.after(Actor::Seat(seat), code).map(Some),
            Action::Draw(code) => self.after(Actor::Chance, code).map(Some),
            Action::Forfeit(seat) => self.forfeit(seat),
        }
    }
}

impl Trail<'_> {
    /// Tells the kit what to blame if the process dies.
    pub fn announce(&self, check: &str) -> Result<()> {
        let last = self.past.last().map(|(_, step)| step.clone());
        self.here.subject.tell(&Note::At { check: check.into(), depth: self.past.len(), last })
    }

    /// Whether the action led to a position.
    pub fn advance(&mut self, action: Action) -> Result<bool> {
        let Some(next) = self.here.take(action)? else { return Ok(false) };
        let text = match action.as_move() {
            Some((actor, code)) => self.here.write(actor, code, Viewer::Referee)?,
            None => String::new(),
        };
        self.past.push((std::mem::replace(&mut self.here, next), Step { action, text }));
        Ok(true)
    }

    pub fn go_back(&mut self) {
        if let Some((before, _)) = self.past.pop() {
            self.here = before;
        }
    }

    pub fn actions(&self) -> impl Iterator<Item = Action> {
        self.past.iter().map(|(_, step)| step.action)
    }

    /// The seats that can still give up.
    pub fn stayers(&self) -> Seats {
        let seats = if self.here.is_over() { 0 } else { self.setup.seats };
        (0..seats).filter(|&seat| !self.actions().any(|it| it == Action::Forfeit(seat))).collect()
    }

    /// The action as it can be taken here: after a cut, a move may fall to another seat.
    pub fn fit(&self, action: Action) -> Result<Option<Action>> {
        let movers = self.here.turn.movers();
        Ok(match (action, &self.here.turn) {
            (Action::Forfeit(seat), _) => self.stayers().contains(seat).then_some(action),
            (Action::Draw(code), &Turn::Chance(count)) => (code < count).then_some(action),
            (Action::Move { seat, code }, Turn::Seats(_)) => {
                let seat = movers.iter().min_by_key(|&mover| mover != seat).unwrap_or(seat);
                let listed = self.here.codes(Actor::Seat(seat))?.0.contains(&code);
                listed.then_some(Action::Move { seat, code })
            }
            _ => None,
        })
    }
}
