//! How each event changes a session.

use std::sync::Arc;

use super::offer::Offers;
use super::session::{Player, damaged_log};
use super::{Event, Offer, Session, Status};
use crate::error::Result;
use crate::rules::{GameResult, Seat, Seats};
use crate::time::Timestamp;

/// The move that only throws the dice. The mover's turn continues after it, and so its clock keeps
/// running.
const ROLL: &str = "roll";

impl Session {
    /// Updates the session with its next event. This fails only if the log is damaged.
    pub(super) fn apply(&mut self, event: &Event, time: Timestamp) -> Result<()> {
        self.version += 1;
        self.check_seats(event)?;
        self.run_clocks(event, time);
        self.updated = time;
        let everyone = Seats::all(self.players.len());
        // The seats that start a new turn even if they were already to move.
        let mut new_turns = Seats::NONE;
        match *event {
            Event::Created(_) => return Err(damaged_log(self.version)),
            Event::Joined { seat, ref name, token, ref entropy } => {
                let player = self.player_mut(seat);
                player.name.clone_from(name);
                player.entropy.clone_from(entropy);
                player.token = Some(token);
            }
            Event::GameStarted { .. } => {
                self.status = Status::Active;
                self.game_number += 1;
                self.resigned = Seats::NONE;
                new_turns = everyone;
            }
            Event::Chance { .. } => {
                self.draws += 1;
                new_turns = everyone;
            }
            Event::Moved { seat, ref entropy, .. } => {
                new_turns = new_turns.with(seat);
                self.have_moved = self.have_moved.with(seat);
                if !entropy.is_empty() {
                    self.player_mut(seat).entropy.clone_from(entropy);
                }
            }
            Event::Resigned { seat, whole_match, .. } => self.mark_resigned(seat, whole_match),
            Event::TimedOut { seat, .. } => self.mark_resigned(seat, true),
            Event::Offered { seat, ref proposal } => {
                let (version, waiting_for) = (self.version, self.opponents(seat));
                self.offers_mut().add(Offer {
                    version,
                    seat,
                    proposal: proposal.clone(),
                    waiting_for,
                });
            }
            Event::Answered { seat, accepted, .. } => self.offers_mut().answer(seat, accepted),
            Event::TookBack { .. } => new_turns = everyone,
            Event::TimeGivenBack { .. } => {}
            Event::TokenReset { seat, token } => self.player_mut(seat).token = Some(token),
            Event::GameEnded { ref result, ref carry } => self.record_result(result, carry),
            Event::Finished { winners, .. } => self.end(Status::Finished, winners),
            Event::Aborted { .. } => self.end(Status::Aborted, Seats::NONE),
        }
        if let Some(after) = event.position_check() {
            self.game_changed = self.version;
            Offers::expire(&mut self.offers);
            self.pass_turn(after.to_move, new_turns);
        }
        Ok(())
    }

    /// Refuses an event that names a seat which the session does not have.
    fn check_seats(&self, event: &Event) -> Result<()> {
        let seats = self.players.len();
        let movers = event.position_check().map_or(Seats::NONE, |after| after.to_move);
        if event.seat().is_some_and(|seat| seat >= seats) || movers.0 >> seats != 0 {
            return Err(damaged_log(self.version));
        }
        Ok(())
    }

    /// Charges the time since the last event to the running clocks, and ends the turns that this
    /// event ends.
    fn run_clocks(&mut self, event: &Event, time: Timestamp) {
        let Some(clocks) = &mut self.clocks else { return };
        clocks.charge(self.to_move, time.0.saturating_sub(self.updated.0));
        // The seats that were to move, and no longer are because of what another seat did.
        let stopped = |still: Seats| Seats(self.to_move.0 & !still.0);
        match *event {
            Event::TimeGivenBack { time } => clocks.charge(self.to_move, time.saturating_neg()),
            Event::Moved { seat, ref text, after, .. } => {
                clocks.end_turns(stopped(after.to_move.with(seat)));
                if text != ROLL {
                    clocks.complete_move(seat);
                }
            }
            Event::Resigned { after, .. } | Event::TimedOut { after, .. } => {
                clocks.end_turns(stopped(after.to_move));
            }
            Event::TookBack { ref movers, .. } => {
                clocks.end_turns(Seats::all(self.players.len()));
                movers.iter().for_each(|&seat| clocks.take_back_move(seat));
            }
            Event::GameEnded { .. } => clocks.end_turns(Seats::all(self.players.len())),
            Event::Created(_)
            | Event::Joined { .. }
            | Event::GameStarted { .. }
            | Event::Chance { .. }
            | Event::Offered { .. }
            | Event::Answered { .. }
            | Event::TokenReset { .. }
            | Event::Finished { .. }
            | Event::Aborted { .. } => {}
        }
    }

    /// Sets who is to move, and records the version at which each new turn began.
    fn pass_turn(&mut self, to_move: Seats, new_turns: Seats) {
        for (seat, began) in self.turns_began.iter_mut().enumerate() {
            if new_turns.contains(seat) || to_move.contains(seat) && !self.to_move.contains(seat) {
                *began = self.version;
            }
        }
        self.to_move = to_move;
    }

    fn mark_resigned(&mut self, seat: Seat, whole_match: bool) {
        self.resigned = self.resigned.with(seat);
        if whole_match {
            self.withdrawn = self.withdrawn.with(seat);
        }
    }

    fn record_result(&mut self, result: &GameResult, carry: &str) {
        for seat in 0..self.players.len() {
            let score = self.players[seat].score.saturating_add(self.points_gained(result, seat));
            self.player_mut(seat).score = score;
        }
        self.results.push(result.clone());
        self.carry = (!carry.is_empty()).then(|| carry.into());
        (self.to_move, self.offers) = (Seats::NONE, None);
    }

    fn end(&mut self, status: Status, winners: Seats) {
        (self.status, self.winners) = (status, winners);
        (self.to_move, self.offers) = (Seats::NONE, None);
    }

    fn offers_mut(&mut self) -> &mut Offers {
        Arc::make_mut(self.offers.get_or_insert_default())
    }

    fn player_mut(&mut self, seat: Seat) -> &mut Player {
        &mut Arc::make_mut(&mut self.players)[seat]
    }
}
