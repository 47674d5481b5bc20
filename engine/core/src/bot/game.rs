//! The interface through which a bot sees a game.

use crate::rules::{Advice, Effort, GameResult, RulesError, Seat, Seats, State, Turn};

pub(super) type Result<T> = std::result::Result<T, RulesError>;

/// A game with a fixed number of seats. Moves are given as the game's numeric codes.
pub trait Game {
    fn seats(&self) -> usize;

    fn has_secrets(&self) -> bool;

    fn turn(&self, state: &State) -> Result<Turn>;

    /// The seat's legal moves. There is at least one.
    fn moves(&self, state: &State, seat: Seat) -> Result<Vec<u64>>;

    /// The state after a seat's move, or after a chance outcome if `seat` is `None`.
    fn after(&self, state: &State, seat: Option<Seat>, code: u64) -> Result<State>;

    /// A state that the seat cannot tell from this one, with its secrets made up from `noise`,
    /// which is the ABI's word for a random seed.
    fn sample(&self, state: &State, seat: Seat, noise: u64) -> Result<State>;

    /// Plays at random. Gives the number of steps, and the winners if the game has ended.
    fn playout(&self, state: &State, noise: u64, max_steps: u32) -> Result<(u32, Option<Seats>)>;

    /// The highest number of points that the seat could concede.
    fn max_concession(&self, state: &State, seat: Seat) -> Result<i32>;

    /// Each seat's expected value. Here and below, `None` means that the game has no opinion.
    fn evaluate(&self, state: &State, effort: Effort) -> Result<Option<Vec<f64>>>;

    /// The value to the seat if the game ended now with this result.
    fn worth(&self, state: &State, seat: Seat, ending: &GameResult) -> Result<Option<f64>>;

    /// The game's own choice of moves for the seat, best first.
    fn advise(
        &self,
        state: &State,
        seat: Seat,
        effort: Effort,
        noise: u64,
    ) -> Result<Option<Advice<u64>>>;
}

/// The value of a result to a seat, ignoring points: 1 for a win, 0 for a draw and -1 for a loss. A
/// game with one seat has no draws.
pub(super) fn win_loss_value(winners: Seats, seat: Seat, seats: usize) -> f64 {
    match winners {
        _ if winners.contains(seat) => 1.0,
        Seats::NONE if seats > 1 => 0.0,
        _ => -1.0,
    }
}
