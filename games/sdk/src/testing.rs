//! Plays a game in its own tests, without the engine.

use crate::{Game, Refusal, Result, Turn, Viewer, state};

/// Plays a move or a chance outcome from its text. Of several seats, the lowest moves.
///
/// The state is saved and loaded on the way, as between the engine's calls.
pub fn play<G: Game>(game: &mut G, text: &str) -> Result<()> {
    let mut next: G = state::load(&state::save(game))?;
    let turn = next.turn();
    match (&turn, turn.movers().iter().next()) {
        (_, Some(seat)) => next.apply(seat, next.parse_move(seat, text)?)?,
        (Turn::Chance(_), _) => next.apply_chance(turn.expect_outcome(next.parse_chance(text)?)?),
        _ => return Err(Refusal::illegal("the game is over")),
    }
    *game = state::load(&state::save(&next))?;
    Ok(())
}

/// The moves of the lowest seat whose turn it is, as sorted text.
pub fn legal_moves<G: Game>(game: &G) -> Vec<String> {
    let Some(seat) = game.turn().movers().iter().next() else { return Vec::new() };
    let write = |play| game.write_move(seat, play, Viewer::Seat(seat));
    let mut moves: Vec<String> = game.legal_moves(seat).into_iter().map(write).collect();
    moves.sort();
    moves
}

/// Counts the sequences of exactly `depth` moves and chance outcomes.
///
/// # Panics
/// If the game refuses a move that it lists.
pub fn perft<G: Game>(game: &G, depth: u32) -> u64 {
    let Some(rest) = depth.checked_sub(1) else { return 1 };
    let after = |step: &dyn Fn(&mut G)| {
        let mut next = game.clone();
        step(&mut next);
        perft(&next, rest)
    };
    let turn = game.turn();
    match (&turn, turn.movers().iter().next()) {
        (_, Some(seat)) => (game.legal_moves(seat).into_iter())
            .map(|play| after(&|next| next.apply(seat, play).expect("a listed move is legal")))
            .sum(),
        (&Turn::Chance(count), _) => {
            (0..count).map(|outcome| after(&|next| next.apply_chance(outcome))).sum()
        }
        _ => 0,
    }
}
