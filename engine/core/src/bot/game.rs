//! All that a bot knows of a game.

use crate::rules::{Advice, Effort, GameResult, RulesError, Seat, Seats, State, Turn};

pub type Result<T> = std::result::Result<T, RulesError>;

/// A game at a table of some size. Moves are its codes.
pub trait Game {
    fn seats(&self) -> usize;

    fn has_secrets(&self) -> bool;

    fn turn(&self, state: &State) -> Result<Turn>;

    /// At least one.
    fn moves(&self, state: &State, seat: Seat) -> Result<Vec<u64>>;

    /// Plays a seat's move, or with `None` a drawn number.
    fn after(&self, state: &State, seat: Option<Seat>, code: u64) -> Result<State>;

    /// A state that the seat cannot tell from this one, with its secrets made up from `noise`.
    fn sample(&self, state: &State, seat: Seat, noise: u64) -> Result<State>;

    /// Plays at random. Gives the number of steps, and the winners if the game has ended.
    fn playout(&self, state: &State, noise: u64, max_steps: u32) -> Result<(u32, Option<Seats>)>;

    /// The most points at which the seat could concede.
    fn dearest_concession(&self, state: &State, seat: Seat) -> Result<i32>;

    /// Each seat's expected value. Here and below, `None` means that the game has no opinion.
    fn evaluate(&self, state: &State, effort: Effort) -> Result<Option<Vec<f64>>>;

    fn worth(&self, state: &State, seat: Seat, ending: &GameResult) -> Result<Option<f64>>;

    fn advise(
        &self,
        state: &State,
        seat: Seat,
        effort: Effort,
        noise: u64,
    ) -> Result<Option<Advice<u64>>>;
}

/// What an ending is worth to a seat, if every win is alike. A puzzle is won or lost.
pub fn plain_value(winners: Seats, seat: Seat, seats: usize) -> f64 {
    match winners {
        _ if winners.contains(seat) => 1.0,
        Seats::NONE if seats > 1 => 0.0,
        _ => -1.0,
    }
}
