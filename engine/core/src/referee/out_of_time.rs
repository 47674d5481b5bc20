//! What happens when a seat's clock or a phase's time runs out.
//!
//! Each command takes one step. If time is still up after it, the timer gives the next command.

use super::draft::{Draft, as_fault};
use super::{Entropy, Event, rules_refusal};
use crate::error::Result;
use crate::rules::{RulesError, Seat, Seats, Step};

/// A phase whose default moves do not end it gets no more than this many.
const MAX_LATE_MOVES: u32 = 256;

impl Draft<'_> {
    pub(super) async fn clock_ran_out(&mut self, seat: Seat) -> Result<()> {
        if self.play_default_move(seat).await? {
            return Ok(());
        }
        let session = &self.table.session;
        let late = session.clock_deadline(seat).map(|due| session.late_seats(due));
        self.time_out(seat, late.unwrap_or_default()).await
    }

    pub(super) async fn phase_ran_out(&mut self) -> Result<()> {
        let session = &self.table.session;
        let waited_for = session.to_move;
        if session.phase.is_some_and(|phase| phase.late_moves < MAX_LATE_MOVES) {
            for seat in waited_for.iter() {
                if self.play_default_move(seat).await? {
                    return Ok(());
                }
            }
        }
        let rules = self.rules()?;
        match (rules.play(self.script_from_here(Step::Expire)?).await, waited_for.iter().next()) {
            (Ok(played), _) => self.go_on(played, |_, after| Event::PhaseEnded { after }).await,
            (Err(RulesError::Illegal { .. }), Some(seat)) => self.time_out(seat, waited_for).await,
            (Err(error), _) => Err(as_fault(rules.description(), error)),
        }
    }

    /// Returns whether the game has a default move for the seat.
    async fn play_default_move(&mut self, seat: Seat) -> Result<bool> {
        let rules = self.rules()?;
        if !rules.description().abilities.timing {
            return Ok(false);
        }
        let text = rules.default_move(self.state()?, seat).await;
        let Some(text) = text.map_err(|error| rules_refusal(rules.description(), error))? else {
            return Ok(false);
        };
        let played = rules.play(self.script_from_here(Step::Move { seat, text })?).await;
        let played = played.map_err(|error| as_fault(rules.description(), error))?;
        let entropy = Entropy::new();
        let moved = |text, after| Event::Moved { seat, text, entropy, timed_out: true, after };
        self.go_on(played, moved).await.map(|()| true)
    }

    /// `late` is all the seats whose time ran out at the same moment.
    async fn time_out(&mut self, seat: Seat, late: Seats) -> Result<()> {
        if self.table.session.is_everyone(late) {
            return self.abort(super::timer::EVERY_SEAT_IS_LATE.into());
        }
        self.step(Step::TimeOut { seat }, |_, after| Event::TimedOut { seat, after }).await
    }
}
