//! Who is to move, and when each turn began.

use super::{Event, Session};
use crate::rules::{Seat, Seats};

/// In a game without the timing extension, the one move after which the mover's turn goes on.
const ROLL: &str = "roll";

impl Event {
    /// The seat whose turn ends with this move, if it is a move and does end a turn.
    pub(super) fn ended_turn(&self) -> Option<Seat> {
        let Self::Moved { seat, text, after, .. } = self else { return None };
        let goes_on = after.phase.map_or(text == ROLL, |phase| phase.mid_turn.contains(*seat));
        (!goes_on).then_some(*seat)
    }
}

impl Session {
    /// Sets who is to move, and records the version at which each seat last had a new choice.
    pub(super) fn pass_turn(&mut self, to_move: Seats, new_choices: Seats) {
        for (seat, began) in self.turns_began.iter_mut().enumerate() {
            if new_choices.contains(seat) || to_move.contains(seat) && !self.to_move.contains(seat)
            {
                *began = self.version;
            }
        }
        self.to_move = to_move;
    }

    /// Raises `turn_version` if the event, after which `to_move` is set, begins someone's turn.
    pub(super) fn count_turn(&mut self, event: &Event) {
        let mut mover = Seats::NONE;
        if let Some(seat) = event.ended_turn() {
            (self.mid_turn, mover) = (self.mid_turn.without(seat), mover.with(seat));
        } else if let Event::PhaseEnded { after } = event {
            self.mid_turn = self.mid_turn & after.phase.unwrap_or_default().mid_turn;
        } else if matches!(event, Event::GameStarted { .. } | Event::TookBack { .. }) {
            self.mid_turn = Seats::NONE;
        }
        // Dice come next, and it is not yet known whose turn follows them.
        if self.to_move.is_empty() {
            return;
        }
        let continuing = self.mid_turn.0 & self.to_move.0;
        // A seat that may move again, while others still think, does not start their turn anew.
        let known = if continuing == 0 { 0 } else { continuing | mover.0 };
        if self.to_move.0 & !known != 0 {
            self.turn_version = self.version;
        }
        self.mid_turn = self.to_move;
    }
}
