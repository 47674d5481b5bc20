//! The steps and positions of the game that is being played.

use anyhow::Result;
use parlor_core::rules::{Order, Seats, Setup, Turn};
use parlor_plugins::{Actor, Move};

use super::Position;
use crate::wire::{Action, Report, Step};

pub(crate) struct History<'a> {
    pub setup: &'a Setup,
    /// Each step, and the position in which it was taken.
    pub past: Vec<(Position<'a>, Step)>,
    pub current: Position<'a>,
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

    /// Takes the action. Returns false if the game leaves what follows it to the engine.
    pub(crate) fn advance(&mut self, action: Action) -> Result<bool> {
        let Some(next) = self.current.take(&action)? else { return Ok(false) };
        let step = self.current.step(action)?;
        self.past.push((std::mem::replace(&mut self.current, next), step));
        Ok(true)
    }

    pub(crate) fn go_back(&mut self) {
        if let Some((before, _)) = self.past.pop() {
            self.current = before;
        }
    }

    pub(crate) fn actions(&self) -> impl Iterator<Item = &Action> {
        self.past.iter().map(|(_, step)| &step.action)
    }

    /// The seats that have given up or run out of time.
    pub(crate) fn gone(&self) -> Seats {
        self.actions().filter_map(Action::leaver).collect()
    }

    /// The seats that can still give up.
    pub(crate) fn active_seats(&self) -> Seats {
        if self.current.is_over() {
            Seats::NONE
        } else {
            Seats::all(self.setup.seats) - self.gone()
        }
    }

    /// Adapts an action to this position, or returns `None` if it is not possible here.
    pub(crate) fn adapt(&self, action: &Action) -> Result<Option<Action>> {
        let is_gone = action.leaver().is_some_and(|seat| !self.active_seats().contains(seat));
        if is_gone { Ok(None) } else { self.current.adapt(action) }
    }
}

impl Position<'_> {
    /// After shrinking has removed earlier steps, a move may belong to another seat. With fewer
    /// seats, a shuffle may be of fewer things.
    pub(crate) fn adapt(&self, action: &Action) -> Result<Option<Action>> {
        let is_possible = match (action, &self.turn) {
            (Action::Move(seat, play), _) => {
                let mover = self.movers().iter().min_by_key(|mover| mover != seat);
                let Some(actor) = mover.map(Actor::Seat) else { return Ok(None) };
                let listed = self.listed(actor)?;
                let is_legal = listed.moves.contains(play)
                    || self.has_text_moves(actor) && self.try_apply(actor, play)?.is_ok();
                return Ok(is_legal.then(|| Action::of(actor, play.clone())));
            }
            (Action::Chance(Move::Order(order)), &Turn::Shuffle(count)) => {
                let kept = order.numbers().iter().copied().filter(|&number| number < count);
                let order = Order::try_from(Vec::from_iter(kept.chain(order.count()..count)));
                return Ok(order.ok().map(|order| Action::Chance(Move::Order(order))));
            }
            (Action::Chance(Move::Code(code)), Turn::Chance(count)) => code < count,
            (Action::Chance(_), _) => false,
            (Action::DefaultMove(_) | Action::Expire, _) => return self.when_time_is_up(),
            (Action::Forfeit(_), _) => !self.is_over(),
            (Action::TimeOut(seat), _) => self.can_time_out(*seat)?,
        };
        Ok(is_possible.then(|| action.clone()))
    }
}
