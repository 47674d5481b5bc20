//! Whether to end a game by agreement.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::game::{Game, Result, plain_value};
use super::{Search, effort};
use crate::rules::{ProposedEnding, SearchParams};

/// So that rounding does not turn down all that there is to get.
const TOLERANCE: f64 = 1e-3;

/// Whether the ending is worth at least what the seat expects of playing on.
pub fn accepts(game: &impl Game, proposed: &ProposedEnding, params: SearchParams) -> Result<bool> {
    let (seat, ending) = (proposed.seat, &proposed.ending);
    let mut noise = SmallRng::seed_from_u64(params.noise);
    let state = game.sample(&proposed.state, seat, noise.random())?;
    // An evaluator would take the one sample's secrets for facts.
    let opinion = if game.has_secrets() { None } else { game.evaluate(&state, effort(params))? };
    let expected = match opinion {
        Some(values) => values[seat],
        None => Search::new(game, state.clone(), seat, noise)?.expectation(params)?,
    };
    let offered = match game.worth(&state, seat, ending)? {
        Some(worth) => worth,
        None if ending.winners.contains(seat) => {
            // Playing on is taken to win the most that it could, or to lose what is offered.
            let points = f64::from(ending.points[seat]);
            let most = f64::from(game.dearest_concession(&state, proposed.proposer)?);
            let chance = (expected.clamp(-1.0, 1.0) + 1.0) / 2.0;
            return Ok(points + TOLERANCE >= chance * most - (1.0 - chance) * points);
        }
        None => plain_value(ending.winners, seat, game.seats()),
    };
    Ok(offered + TOLERANCE >= expected)
}
