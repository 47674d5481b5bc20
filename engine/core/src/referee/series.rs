//! Matches: how each game is set up, what it scores, and when the match is decided.

use super::Session;
use crate::error::{Reason, Result};
use crate::rules::{GameResult, MatchFormat, MatchState, Origin, Seat, Seats, Setup};

/// The most games or points that a match may be played to.
const MAX_TARGET: u32 = 1000;

/// Checks that the match's length is in range. The game itself checks whether it supports the
/// format.
pub fn check_match_format(format: MatchFormat) -> Result<()> {
    let (field, target) = match format {
        MatchFormat::BestOf(games) => ("best_of", games),
        MatchFormat::Points(points) => ("points", points),
        MatchFormat::Games(games) => ("games", games),
    };
    if !(1..=MAX_TARGET).contains(&target) {
        let why = format!("match.{field} must be from 1 to {MAX_TARGET}, not {target}");
        return Err(Reason::InvalidField.because(why));
    }
    Ok(())
}

impl Session {
    /// The origin of a script that starts the next game.
    pub(super) fn next_game(&self) -> Origin {
        self.start_of(self.game_number + 1)
    }

    /// The origin of a script that replays the current game from its start.
    pub(super) fn current_game(&self) -> Origin {
        self.start_of(self.game_number)
    }

    fn start_of(&self, game_number: u32) -> Origin {
        let first = &self.config.setup;
        let series = self.config.format.map(|format| MatchState {
            format,
            game_number,
            scores: self.players.iter().map(|player| player.score).collect(),
            carry: self.carry.as_deref().unwrap_or_default().into(),
        });
        let position = if game_number == 1 { first.position.clone() } else { String::new() };
        Origin::Start(Setup { position, series, ..first.clone() })
    }

    /// What a game's result adds to the seat's score in the match.
    pub(super) fn points_gained(&self, result: &GameResult, seat: Seat) -> i32 {
        match self.config.format {
            Some(MatchFormat::BestOf(_)) => result.winners.contains(seat).into(),
            _ => result.points.get(seat).copied().unwrap_or(0),
        }
    }

    /// Called after a game ends. Returns the session's winners, or `None` if another game follows.
    pub(super) fn session_winners(&self) -> Option<Seats> {
        let Some(format) = self.config.format else {
            return self.results.last().map(|result| result.winners);
        };
        let contenders = self.all_seats_but(self.withdrawn);
        let score = |seat: Seat| i64::from(self.players[seat].score);
        let best = contenders.iter().map(score).max().unwrap_or(0);
        let leaders: Seats = contenders.iter().filter(|&seat| score(seat) == best).collect();
        if !self.withdrawn.is_empty() {
            return Some(leaders);
        }
        let games_left = |games: u32| i64::from(games) - i64::from(self.game_number);
        let is_decided = match format {
            MatchFormat::BestOf(games) => {
                let mut scores: Vec<i64> = contenders.iter().map(score).collect();
                scores.sort_unstable_by(|a, b| b.cmp(a));
                // In a one-player game, the games that were lost count as the opponent's score.
                let runner_up =
                    scores.get(1).copied().unwrap_or(i64::from(self.game_number) - best);
                games_left(games) <= 0 || best - runner_up > games_left(games)
            }
            // The number of games is capped, since drawn games could otherwise go on for ever.
            MatchFormat::Points(points) => best >= points.into() || games_left(MAX_TARGET) <= 0,
            MatchFormat::Games(games) => games_left(games) <= 0,
        };
        let is_drawn = if self.players.len() == 1 { best <= 0 } else { leaders == contenders };
        is_decided.then_some(if is_drawn { Seats::NONE } else { leaders })
    }
}
