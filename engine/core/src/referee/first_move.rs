//! The time that a policy gives each seat for its first move, in place of its clock.

use super::{Millis, Session};
use crate::rules::{Seat, Seats};
use crate::time::Timestamp;

impl Session {
    /// The seats to move whose time for a first move is running.
    pub(super) fn awaited_first_movers(&self) -> Seats {
        match self.config.policy.first_move {
            Some(_) => self.to_move - self.have_moved,
            None => Seats::NONE,
        }
    }

    /// The seats whose clocks are running, if the session has clocks.
    pub(super) fn on_the_clock(&self) -> Seats {
        self.to_move - self.awaited_first_movers()
    }

    /// When the session is aborted unless the seat has made its first move.
    pub fn first_move_deadline(&self, seat: Seat) -> Option<Timestamp> {
        let allowed = self.config.policy.first_move?;
        let used = self.first_move_used.get(seat).copied().unwrap_or(0);
        let left = allowed.saturating_sub(used).max(0);
        let is_running = self.awaited_first_movers().contains(seat);
        is_running.then_some(Timestamp(self.updated.0.saturating_add(left)))
    }

    pub(super) fn restart_first_move(&mut self, seat: Seat) {
        self.first_move_used.get_mut(seat).into_iter().for_each(|used| *used = 0);
    }

    /// A negative time gives some back.
    pub(super) fn charge_first_moves(&mut self, time: Millis) {
        for seat in self.awaited_first_movers().iter() {
            self.first_move_used.resize(self.players.len(), 0);
            self.first_move_used[seat] = self.first_move_used[seat].saturating_add(time).max(0);
        }
    }
}
