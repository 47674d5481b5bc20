//! Tracks the score across a file's games, so that each starts as it will in the engine.

use parlor_sdk::{Game, Match, MatchFormat, Result, Seats, Setup, Transcript, TranscriptResult};

use crate::game::Backgammon;

pub struct MatchState {
    setup: Setup,
    format: MatchFormat,
    carry: String,
    /// The number of the game in play, from 1.
    pub number: u32,
    pub scores: [i32; 2],
}

impl MatchState {
    pub fn of(transcript: &Transcript) -> Self {
        let setup = (transcript.options.iter())
            .fold(Setup::of::<Backgammon>(), |setup, (name, value)| setup.with_option(name, value));
        let format = transcript.format.unwrap_or(MatchFormat::Games(1));
        Self { setup, format, carry: String::new(), number: 1, scores: [0, 0] }
    }

    pub fn setup(&self) -> Setup {
        let this_match = Match::new(self.format, self.number, &self.scores, &self.carry);
        self.setup.clone().with_match(this_match)
    }

    pub fn begin_game(&self) -> Result<Backgammon> {
        Backgammon::start(&self.setup())
    }

    pub fn end_game(&mut self, game: &Backgammon, result: &TranscriptResult) {
        self.carry = game.carry(Seats::NONE);
        self.number += 1;
        for (score, &points) in self.scores.iter_mut().zip(&result.points) {
            *score = score.saturating_add(points);
        }
    }

    /// The points that win the match, or 0 in money play.
    pub fn length(&self) -> u32 {
        match self.format {
            MatchFormat::Points(points) => points,
            MatchFormat::BestOf(games) => games / 2 + 1,
            MatchFormat::Games(_) => 0,
        }
    }

    pub fn is_won_at(&self, score: i32) -> bool {
        self.length() > 0 && i64::from(score) >= self.length().into()
    }

    pub fn is_decided(&self) -> bool {
        self.scores.iter().any(|&score| self.is_won_at(score))
    }
}
