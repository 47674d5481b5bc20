//! The phase that a game is in: its time, and the seats that may move without being waited for.

use serde::{Deserialize, Serialize};

use super::{Event, Millis, Session};
use crate::rules::{Phase, Seat, Seats};
use crate::time::Timestamp;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct RunningPhase {
    pub current: Phase,
    used: Millis,
    /// The seats that have moved in it.
    pub moved: Seats,
    /// How many default moves have been played since its time was up.
    pub late_moves: u32,
}

impl RunningPhase {
    fn time_left(&self) -> Option<Millis> {
        let left = Millis::from(self.current.length).saturating_sub(self.used).max(0);
        self.current.is_timed().then_some(left)
    }
}

impl Session {
    /// Whether the seat may move now, whether or not it is waited for. Only that seat may be told.
    pub fn may_move(&self, seat: Seat) -> bool {
        (self.to_move | self.optional_movers()).contains(seat)
    }

    pub(super) fn optional_movers(&self) -> Seats {
        let phase = self.phase.filter(|_| !self.is_paused());
        phase.map_or(Seats::NONE, |phase| phase.current.optional - self.resigned)
    }

    /// Whether the game goes on by time or by optional moves alone. If not, and no seat is to move,
    /// chance comes next.
    pub(super) fn is_waiting_for_nobody(&self) -> bool {
        let goes_on = self.phase_length().is_some() || !self.optional_movers().is_empty();
        goes_on && self.to_move.is_empty()
    }

    /// How long the current phase may last.
    pub fn phase_length(&self) -> Option<Millis> {
        Some(self.phase?.current.length.into()).filter(|&length| length > 0)
    }

    /// When the phase's time is up, if that time is running.
    pub fn phase_deadline(&self) -> Option<Timestamp> {
        let left = self.phase?.time_left()?;
        (!self.is_paused()).then_some(Timestamp(self.updated.0.saturating_add(left)))
    }

    /// A negative time gives some back.
    pub(super) fn charge_phase(&mut self, time: Millis) {
        if let (Some(phase), None) = (&mut self.phase, self.paused) {
            phase.used = phase.used.saturating_add(time).max(0);
        }
    }

    /// Takes on the phase that follows the event. Returns whether it is a new one.
    pub(super) fn enter_phase(&mut self, event: &Event, next: Option<Phase>) -> bool {
        let restarts = matches!(event, Event::GameStarted { .. } | Event::TookBack { .. });
        match (&mut self.phase, next) {
            (Some(phase), Some(next)) if phase.current.number == next.number && !restarts => {
                if let Event::Moved { seat, timed_out, .. } = *event {
                    phase.moved = phase.moved.with(seat);
                    phase.late_moves += u32::from(timed_out && phase.time_left() == Some(0));
                }
                phase.current = next;
                false
            }
            (phase, next) => {
                let moved = Seats::NONE;
                *phase =
                    next.map(|current| RunningPhase { current, used: 0, moved, late_moves: 0 });
                next.is_some()
            }
        }
    }
}
