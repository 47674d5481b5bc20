//! An opponent for any game. It takes the game's own advice, or else searches for itself.
//!
//! Each entry first replaces the state with a sample of what the seat may know, so nothing that
//! follows can depend on a secret.

mod game;
mod node;
mod offers;
mod search;

use std::time::Duration;

pub use game::Game;
use game::Result;
pub use offers::accepts;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use search::Search;

use crate::rules::{Advice, Effort, Level, SearchParams, Seat, State, Verdict};

pub const MAX_RANKED_MOVES: usize = 10;

/// What the ABI allows a game for its strong effort.
const STRONG_EFFORT_TIME: Duration = Duration::from_millis(200);

/// The best moves of a seat whose turn it is.
pub fn suggest(
    game: &impl Game,
    state: &State,
    seat: Seat,
    params: SearchParams,
) -> Result<Advice<u64>> {
    let mut noise = SmallRng::seed_from_u64(params.noise);
    let state = game.sample(state, seat, noise.random())?;
    if params.level == Level::Random {
        let moves = game.moves(&state, seat)?;
        let moves = vec![(moves[noise.random_range(0..moves.len())], 0.0)];
        return Ok(Advice { seat, moves, verdict: Verdict::Unknown });
    }
    let mut advice = match game.advise(&state, seat, effort(params), noise.random())? {
        // What holds for one sample is no proof.
        Some(advice) if game.has_secrets() => Advice { verdict: Verdict::Estimate, ..advice },
        Some(advice) => advice,
        None => Search::new(game, state, seat, noise)?.advice(params)?,
    };
    advice.moves.truncate(MAX_RANKED_MOVES);
    Ok(advice)
}

fn effort(params: SearchParams) -> Effort {
    match params.level {
        Level::Random | Level::Casual => Effort::Casual,
        Level::Strong if params.time < STRONG_EFFORT_TIME => Effort::Quick,
        Level::Strong => Effort::Strong,
    }
}
