//! An opponent for any game. It takes the game's own advice, or else searches for itself.
//!
//! Each entry first replaces the state with a sample of what the seat may know, so nothing that
//! follows can depend on a secret.

mod game;
mod node;
mod offers;
mod search;

use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

pub use game::Game;
pub use offers::accepts;

use crate::rules::{Advice, Effort, Level, Mind, Seat, State, Verdict};
use game::Result;
use search::Search;

pub const MAX_RANKED_MOVES: usize = 10;

/// What the ABI allows a game for its strong effort.
const STRONG_EFFORT_TIME: Duration = Duration::from_millis(200);

/// The best moves of a seat whose turn it is.
pub fn suggest(game: &impl Game, state: &State, seat: Seat, mind: Mind) -> Result<Advice<u64>> {
    let mut noise = SmallRng::seed_from_u64(mind.noise);
    let state = game.sample(state, seat, noise.random())?;
    if mind.level == Level::Random {
        let moves = game.moves(&state, seat)?;
        let moves = vec![(moves[noise.random_range(0..moves.len())], 0.0)];
        return Ok(Advice { seat, moves, verdict: Verdict::Unknown });
    }
    let mut advice = match game.advise(&state, seat, effort(mind), noise.random())? {
        // What holds for one sample is no proof.
        Some(advice) if game.has_secrets() => Advice { verdict: Verdict::Estimate, ..advice },
        Some(advice) => advice,
        None => Search::new(game, state, seat, noise)?.advice(mind)?,
    };
    advice.moves.truncate(MAX_RANKED_MOVES);
    Ok(advice)
}

fn effort(mind: Mind) -> Effort {
    match mind.level {
        Level::Random | Level::Casual => Effort::Casual,
        Level::Strong if mind.time < STRONG_EFFORT_TIME => Effort::Quick,
        Level::Strong => Effort::Strong,
    }
}
