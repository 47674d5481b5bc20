//! Adapts a [`Library`] to the [`Game`] trait that bots search with.

use parlor_core::bot::Game;
use parlor_core::rules::{
    Advice, Effort, GameResult, RulesError, Seat, Seats, State, Turn, Viewer,
};

use super::{Actor, CallError, Library};

type Result<T> = std::result::Result<T, RulesError>;

/// A library, and the number of seats that it is played with.
pub struct BotGame<'a> {
    pub library: &'a Library,
    pub seats: usize,
}

/// For calls that the rules must allow, so that any refusal is the game's fault.
pub(super) fn fault(error: CallError) -> RulesError {
    RulesError::Fault(error.to_string())
}

impl Game for BotGame<'_> {
    fn seats(&self) -> usize {
        self.seats
    }

    fn has_secrets(&self) -> bool {
        self.library.description().hidden
    }

    fn turn(&self, state: &State) -> Result<Turn> {
        self.library.turn(state, self.seats).map_err(fault)
    }

    fn moves(&self, state: &State, seat: Seat) -> Result<Vec<u64>> {
        Ok(self.library.legal_moves(state, seat).map_err(fault)?.0)
    }

    fn after(&self, state: &State, seat: Option<Seat>, code: u64) -> Result<State> {
        self.library.apply(state, seat.map_or(Actor::Chance, Actor::Seat), code).map_err(fault)
    }

    fn sample(&self, state: &State, seat: Seat, noise: u64) -> Result<State> {
        self.library.sample(state, Viewer::Seat(seat), noise).map_err(fault)
    }

    fn playout(&self, state: &State, noise: u64, max_steps: u32) -> Result<(u32, Option<Seats>)> {
        let playout = self.library.playout(state, self.seats, noise, max_steps).map_err(fault)?;
        Ok((playout.steps, playout.score.map(|score| score.winners)))
    }

    fn max_concession(&self, state: &State, seat: Seat) -> Result<i32> {
        let values = self.library.concessions(state, seat).map_err(fault)?;
        Ok(values.iter().map(|value| value.points).max().unwrap_or(1))
    }

    fn evaluate(&self, state: &State, effort: Effort) -> Result<Option<Vec<f64>>> {
        self.library.evaluate(state, self.seats, effort).map_err(fault)
    }

    fn worth(&self, state: &State, seat: Seat, ending: &GameResult) -> Result<Option<f64>> {
        self.library.worth(state, seat, ending).map_err(fault)
    }

    fn advise(
        &self,
        state: &State,
        seat: Seat,
        effort: Effort,
        noise: u64,
    ) -> Result<Option<Advice<u64>>> {
        self.library.advise(state, seat, effort, noise).map_err(fault)
    }
}
