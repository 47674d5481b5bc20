//! Works out what a session's bots have to do next.

use super::{Offer, Session};
use crate::rules::{Level, MatchFormat, Seat, Seats};

/// What one bot has to do next.
pub struct BotTask<'a> {
    pub seat: Seat,
    pub level: Level,
    /// An offer to answer, or `None` for a move.
    pub offer: Option<&'a Offer>,
}

impl Session {
    /// The next thing that a bot must do, if any. Answering an offer comes first, since a move
    /// would cancel the offer. If several bots could act, the one in the lowest seat does.
    pub fn bot_task(&self) -> Option<BotTask<'_>> {
        if self.config.is_imported() || self.is_paused() {
            return None;
        }
        let first_of = |seats: Seats, offer| {
            seats
                .iter()
                .find_map(|seat| Some(BotTask { seat, level: self.players.get(seat)?.bot?, offer }))
        };
        let answer = self.offer().and_then(|offer| first_of(offer.waiting_for, Some(offer)));
        let optional = || self.optional_bot_moves().into_iter().find_map(|it| first_of(it, None));
        answer.or_else(|| first_of(self.to_move, None)).or_else(optional)
    }

    /// The seats whose bots should make an optional move, in order of preference. Bots make none
    /// while a seat is waited for. Each then makes one in a phase, or more if only moves can end it.
    fn optional_bot_moves(&self) -> [Seats; 2] {
        let Some(phase) = self.phase.filter(|_| self.to_move.is_empty()) else {
            return [Seats::NONE; 2];
        };
        let optional = self.optional_movers();
        [optional - phase.moved, if phase.current.is_timed() { Seats::NONE } else { optional }]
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
