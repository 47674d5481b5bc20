//! Works out what a session's bots have to do next.

use super::{Offer, Session};
use crate::rules::{Level, MatchFormat, Seat, Seats};

/// What one bot has to do next.
pub struct BotTask<'a> {
    pub seat: Seat,
    pub level: Level,
    /// An offer to answer, or `None` for a move.
    pub offer: Option<&'a Offer>,
    /// Whether it is a move that the game does not wait for.
    pub is_optional: bool,
}

impl Session {
    /// What the bots have to do now, in the order of their seats. Answering an offer comes first,
    /// since a move would cancel the offer.
    pub fn bot_tasks(&self) -> Vec<BotTask<'_>> {
        let is_bot = |&seat: &Seat| self.players[seat].bot.is_some();
        let bots: Seats = (0..self.players.len()).filter(is_bot).collect();
        if bots.is_empty() || self.config.is_imported() || self.is_paused() {
            return Vec::new();
        }
        let offer = self.offer().filter(|offer| !(offer.waiting_for & bots).is_empty());
        let is_optional = offer.is_none() && self.to_move.is_empty();
        let seats = match offer {
            Some(offer) => offer.waiting_for,
            None if is_optional => self.optional_bot_movers(bots),
            None => self.to_move,
        };
        let task = |seat: Seat| {
            Some(BotTask { seat, level: self.players.get(seat)?.bot?, offer, is_optional })
        };
        seats.iter().filter_map(task).collect()
    }

    /// Each bot makes one optional move in a phase, and then more if only moves can end the phase.
    fn optional_bot_movers(&self, bots: Seats) -> Seats {
        let Some(phase) = self.phase else { return Seats::NONE };
        let optional = self.optional_movers() & bots;
        match optional - phase.moved {
            Seats::NONE if !phase.current.is_timed() => optional,
            yet_to_move => yet_to_move,
        }
    }

    /// Whether no person is left in the current game.
    pub fn has_only_bots(&self) -> bool {
        self.all_seats_but(self.resigned).iter().all(|seat| self.players[seat].bot.is_some())
    }

    /// Whether winning this game with `points` helps the seat's match as much as any larger win
    /// would.
    pub fn is_best_possible(&self, seat: Seat, points: i32) -> bool {
        match self.config.format {
            Some(MatchFormat::BestOf(_)) => true,
            Some(MatchFormat::Points(_)) if self.config.lowest_wins => false,
            Some(MatchFormat::Points(target)) => {
                i64::from(self.players[seat].score) + i64::from(points) >= target.into()
            }
            Some(MatchFormat::Games(_)) | None => false,
        }
    }
}
