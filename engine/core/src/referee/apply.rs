//! How each event changes a session.

use std::sync::Arc;

use super::event::PositionCheck;
use super::offer::Offers;
use super::session::damaged_log;
use super::{Event, Offer, Session, Status};
use crate::error::Result;
use crate::rules::{GameResult, Phase, Seat, Seats};
use crate::time::Timestamp;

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
            Event::Joined { seat, ref name, ref player_id, token, ref entropy } => {
                if !player_id.is_empty() {
                    self.set_player_id(seat, player_id);
                }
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
            Event::Shuffled { ref order, .. } => {
                self.draws += order.draws();
                new_turns = everyone;
            }
            Event::PhaseEnded { .. } => self.unattended_steps += 1,
            Event::Moved { seat, ref entropy, timed_out, .. } => {
                self.unattended_steps = if timed_out { self.unattended_steps + 1 } else { 0 };
                new_turns = new_turns.with(seat);
                self.have_moved = self.have_moved.with(seat);
                if !entropy.is_empty() {
                    self.player_mut(seat).entropy.clone_from(entropy);
                }
            }
            Event::Resigned { seat, whole_match, .. } => self.mark_resigned(seat, whole_match),
            Event::TimedOut { seat, .. } => {
                self.mark_resigned(seat, true);
                if self.phase.is_some() {
                    self.timed_out_by_rules = self.timed_out_by_rules.with(seat);
                }
            }
            Event::Offered { seat, ref proposal, until_reply } => {
                let (version, waiting_for) = (self.version, self.opponents(seat));
                self.offers_mut().add(Offer {
                    version,
                    seat,
                    proposal: proposal.clone(),
                    waiting_for,
                    until_reply,
                });
            }
            Event::Answered { seat, accepted, .. } => self.offers_mut().answer(seat, accepted),
            Event::TookBack { .. } => new_turns = everyone,
            Event::TimeGivenBack { .. } | Event::ClockAdjusted { .. } => {}
            Event::Left { seat } => self.reopen(seat),
            Event::SeatReplaced { seat, ref name, ref player_id, token, bot } => {
                self.set_player_id(seat, player_id);
                let player = self.player_mut(seat);
                player.name.clone_from(name);
                (player.token, player.bot) = (token, bot);
                self.restart_first_move(seat);
                // The new player is not bound by what the old one offered.
                if self.offer().is_some_and(|offer| offer.seat == seat) {
                    self.offers_mut().answer(seat, false);
                }
            }
            Event::Paused => self.paused = Some(std::mem::take(&mut self.to_move)),
            Event::Resumed => self.to_move = self.paused.take().unwrap_or(self.to_move),
            Event::Adjudicated { ref reason, .. } => self.given_reason = Some(reason[..].into()),
            Event::TokenReset { seat, token } => self.player_mut(seat).token = Some(token),
            Event::GameEnded { ref result, ref carry } => self.record_result(result, carry),
            Event::Finished { winners, .. } => self.end(Status::Finished, winners),
            Event::Aborted { ref reason, .. } => {
                self.given_reason = Some(reason[..].into());
                self.end(Status::Aborted, Seats::NONE);
            }
        }
        if let Event::Joined { seat, .. }
        | Event::Left { seat }
        | Event::SeatReplaced { seat, .. } = *event
        {
            self.player_mut(seat).since = self.version;
            // A move that the earlier player sent through the tenant's key is now stale.
            self.turns_began[seat] = self.version;
        }
        if let Some(after) = event.position_check() {
            self.game_changed = self.version;
            if self.offer().is_some_and(|offer| offer.outlasts(event)) {
                self.offers_mut().carry_over();
            } else {
                Offers::expire(&mut self.offers);
            }
            if self.enter_phase(event, after.phase) {
                new_turns = everyone;
            }
            self.pass_turn(after.to_move, new_turns);
            self.count_turn(event);
        }
        Ok(())
    }

    /// Refuses an event that names a seat which the session does not have.
    fn check_seats(&self, event: &Event) -> Result<()> {
        let seats = self.players.len();
        let movers = event
            .position_check()
            .map_or(Seats::NONE, |after| after.to_move | after.phase.unwrap_or_default().optional);
        if event.seat().is_some_and(|seat| seat >= seats) || movers.0 >> seats != 0 {
            return Err(damaged_log(self.version));
        }
        Ok(())
    }

    /// Charges the time since the last event to the running clocks, and ends the turns that this
    /// event ends.
    fn run_clocks(&mut self, event: &Event, time: Timestamp) {
        let (running, elapsed) = (self.on_the_clock(), time.0.saturating_sub(self.updated.0));
        self.charge_first_moves(elapsed);
        self.charge_phase(elapsed);
        if let Event::TimeGivenBack { time } = *event {
            self.charge_phase(time.saturating_neg());
            self.charge_first_moves(time.saturating_neg());
        }
        let Some(clocks) = &mut self.clocks else { return };
        clocks.charge(running, elapsed);
        let mid_turn = |phase: Option<Phase>| phase.unwrap_or_default().mid_turn;
        let was_in_turn = self.to_move | mid_turn(self.phase.map(|phase| phase.current));
        // The seats whose turn is over because of what another seat did.
        let stopped = |after: PositionCheck| was_in_turn - after.to_move - mid_turn(after.phase);
        match *event {
            Event::TimeGivenBack { time } => clocks.charge(running, time.saturating_neg()),
            Event::ClockAdjusted { seat, add } => {
                clocks.adjust(seat, add, self.paused.unwrap_or(self.to_move).contains(seat));
            }
            Event::Moved { seat, after, .. } if !self.to_move.contains(seat) => {
                clocks.end_turns(stopped(after));
            }
            Event::Moved { seat, after, .. } => {
                clocks.end_turns(stopped(after).without(seat));
                if event.ended_turn().is_some() {
                    clocks.complete_move(seat);
                }
            }
            Event::PhaseEnded { after } => clocks.end_turns(was_in_turn - mid_turn(after.phase)),
            // Chance can end the turn of a seat that threw the dice in the middle of it.
            Event::Chance { after, .. }
            | Event::Shuffled { after, .. }
            | Event::Resigned { after, .. }
            | Event::TimedOut { after, .. } => {
                clocks.end_turns(stopped(after));
            }
            Event::TookBack { ref movers, .. } => {
                clocks.end_all_turns(running);
                movers.iter().for_each(|&seat| clocks.take_back_move(seat));
            }
            Event::GameEnded { .. } => clocks.end_all_turns(running),
            Event::Created(_)
            | Event::Joined { .. }
            | Event::GameStarted { .. }
            | Event::Offered { .. }
            | Event::Answered { .. }
            | Event::TokenReset { .. }
            | Event::Left { .. }
            | Event::SeatReplaced { .. }
            | Event::Adjudicated { .. }
            | Event::Paused
            | Event::Resumed
            | Event::Finished { .. }
            | Event::Aborted { .. } => {}
        }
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
        (self.to_move, self.offers, self.phase) = (Seats::NONE, None, None);
    }

    fn end(&mut self, status: Status, winners: Seats) {
        (self.status, self.winners) = (status, winners);
        (self.to_move, self.offers, self.paused, self.phase) = (Seats::NONE, None, None, None);
    }

    fn offers_mut(&mut self) -> &mut Offers {
        Arc::make_mut(self.offers.get_or_insert_default())
    }
}
