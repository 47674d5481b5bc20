//! What a session's owner can decide: its result, its clocks, and whether play goes on.

use super::draft::Draft;
use super::{Event, Millis, checks};
use crate::error::{Reason, Result};
use crate::rules::{GameResult, Seat, Seats};

/// A decision of the owner.
#[derive(Clone)]
pub enum Ruling {
    Adjudicate { winners: Seats, reason: String },
    AdjustClock { seat: Seat, add: Millis },
    Pause,
    Resume,
}

impl Draft<'_> {
    pub(super) fn rule(&mut self, ruling: Ruling) -> Result<()> {
        let (session, max_events) = (&self.table.session, self.context.max_events);
        match ruling {
            Ruling::Adjudicate { winners, reason } => {
                checks::started(session)?;
                winners.iter().try_for_each(|seat| checks::exists(session, seat))?;
                self.adjudicate(winners, reason)
            }
            Ruling::AdjustClock { seat, add } => {
                checks::exists(session, seat)?;
                // An imported session has no clocks, so its file is taken on trust.
                if session.clocks.is_none() && !session.config.is_imported() {
                    return Err(Reason::NoClock.because("the session has no time control"));
                }
                checks::below_event_limit(session, max_events)?;
                self.record(Event::ClockAdjusted { seat, add })
            }
            Ruling::Pause => {
                checks::started(session)?;
                checks::not_paused(session)?;
                checks::below_event_limit(session, max_events)?;
                self.record(Event::Paused)
            }
            Ruling::Resume if session.is_paused() => self.record(Event::Resumed),
            Ruling::Resume => Err(Reason::SessionNotPaused.because("the session is not paused")),
        }
    }

    /// This does not call the game, so that it also ends a session whose rules are missing.
    fn adjudicate(&mut self, winners: Seats, reason: String) -> Result<()> {
        let session = &self.table.session;
        let result = GameResult::plain(winners, session.players.len(), &reason);
        let result = result.worth(1, session.config.lowest_wins);
        self.record(Event::Adjudicated { winners, reason })?;
        if self.table.session.is_in_game() {
            self.record(Event::GameEnded { result, carry: String::new() })?;
        }
        self.record(Event::Finished { winners, views: self.table.views.clone() })
    }

    pub(super) fn abort(&mut self, reason: String) -> Result<()> {
        self.record(Event::Aborted { reason, views: self.table.views.clone() })
    }
}
