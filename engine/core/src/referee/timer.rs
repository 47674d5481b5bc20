//! Deadlines: when a seat runs out of time, and when an idle session expires.

use std::time::Duration;

use super::{Clocks, Command, Millis, Session, Status};
use crate::rules::{Seat, Seats};
use crate::time::Timestamp;

/// How long a paused session waits to be resumed.
const MAX_PAUSE: Duration = Duration::from_secs(366 * 24 * 60 * 60);

/// Timers alone could otherwise play a long match at full speed, which no caller's rate limits.
const MAX_UNATTENDED_STEPS: u32 = 2000;

/// The reason for an abort. Timing the seats out in order would let the last one win.
pub(super) const EVERY_SEAT_IS_LATE: &str = "every seat ran out of time";

/// When a session expires: after a wait without a running clock, or for having too many events.
#[derive(Clone, Copy)]
pub struct Timeouts {
    pub to_join: Duration,
    pub to_move: Duration,
    /// A session with this many events takes no more moves.
    pub max_events: u64,
}

impl Session {
    /// Whether some seat's clock, its time for a first move, or a phase's time is running.
    pub fn has_running_clock(&self) -> bool {
        self.clocks.is_some() && !self.to_move.is_empty()
            || !self.awaited_first_movers().is_empty()
            || self.phase_deadline().is_some()
    }

    /// The clocks, with the time since the last event charged to those that are running.
    pub(super) fn clocks_at(&self, now: Timestamp) -> Option<Clocks> {
        let mut clocks = self.clocks.as_deref()?.clone();
        clocks.charge(self.on_the_clock(), now.0.saturating_sub(self.updated.0));
        Some(clocks)
    }

    /// When the seat runs out of time, if its clock is running.
    pub fn clock_deadline(&self, seat: Seat) -> Option<Timestamp> {
        let clocks = self.clocks.as_ref().filter(|_| self.on_the_clock().contains(seat))?;
        Some(Timestamp(self.updated.0.saturating_add(clocks.time_left_in_turn(seat))))
    }

    /// When the seat runs out of time, on its clock or for its first move.
    pub fn deadline(&self, seat: Seat) -> Option<Timestamp> {
        self.clock_deadline(seat).or_else(|| self.first_move_deadline(seat))
    }

    /// The earliest deadline among the seats to move and the phase.
    pub fn first_deadline(&self) -> Option<Timestamp> {
        let of_seats = self.to_move.iter().filter_map(|seat| self.deadline(seat));
        of_seats.chain(self.phase_deadline()).min()
    }

    pub(super) fn late_seats(&self, due: Timestamp) -> Seats {
        self.to_move.iter().filter(|&seat| self.deadline(seat) == Some(due)).collect()
    }

    /// Whether these are all the seats that are still playing, at a table of several.
    pub(super) fn is_everyone(&self, seats: Seats) -> bool {
        seats == self.all_seats_but(self.resigned) && self.players.len() > 1
    }

    /// When the session next times out or expires, assuming that there is no outage before then.
    pub fn due(&self, timeouts: Timeouts) -> Option<Timestamp> {
        match self.status {
            Status::Finished | Status::Aborted => None,
            Status::Waiting => Some(self.updated.after(timeouts.to_join)),
            Status::Active if self.is_paused() => Some(self.updated.after(MAX_PAUSE)),
            Status::Active => self.first_deadline().or(Some(self.updated.after(timeouts.to_move))),
        }
    }

    /// The command that a timer must run at `now` before any other, if there is one. `downtime` is
    /// how long no engine was able to take a move since the last event.
    pub fn overdue(&self, now: Timestamp, downtime: Millis, timeouts: Timeouts) -> Option<Command> {
        let due = self.due(timeouts)?;
        // A session at its limit takes no more moves, so a timer adds only the event that ends it.
        if downtime > 0 && self.has_running_clock() && self.version < timeouts.max_events {
            return Some(Command::GiveBack { time: downtime });
        }
        if now.0 < due.0.saturating_add(downtime) {
            return None;
        }
        let late = self.late_seats(due);
        let abort = |reason: &str| Command::Abort { reason: reason.into() };
        if let Some(seat) = late.iter().find(|&seat| self.awaited_first_movers().contains(seat)) {
            return Some(abort(&format!("no first move from seat {seat}")));
        }
        let is_phase_over = self.phase_deadline() == Some(due);
        Some(match late.iter().next() {
            None if self.is_paused() => abort("expired: it was not resumed in time"),
            None if self.status == Status::Waiting => abort("expired: nobody joined in time"),
            None if !is_phase_over => abort("expired: nobody moved in time"),
            _ if self.version >= timeouts.max_events => abort("the session has too many events"),
            _ if self.unattended_steps >= MAX_UNATTENDED_STEPS => {
                abort("expired: nobody is playing")
            }
            // A game with phases may have default moves, so the rules must be asked.
            Some(_) if self.phase.is_none() && self.is_everyone(late) => abort(EVERY_SEAT_IS_LATE),
            Some(seat) if !is_phase_over => Command::TimeOut { seat },
            _ => Command::EndPhase,
        })
    }
}
