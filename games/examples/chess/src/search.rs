//! A small alpha-beta search. Chess turns on exact lines, which the engine's own search often misses.

use std::cmp::Reverse;

use cozy_chess::{Board, Move};
use parlor_sdk::random::Random;
use parlor_sdk::{Advice, Game, Seat, Verdict};

use crate::evaluation::{score, to_value};
use crate::moves::{Play, legal};
use crate::{Chess, draws};

const MATE: i32 = 1_000_000;

/// Ranks the moves, looking one move further at a time until `budget` positions have been seen.
pub fn advise(game: &Chess, seat: Seat, mut budget: u32, noise: u64) -> Option<Advice<Play>> {
    let mut moves = game.legal_moves(seat);
    Random::new(noise).shuffle(&mut moves);
    let mut rank = |depth| -> Option<Vec<(Play, i32)>> {
        let score = |&play| {
            let mut next = game.clone();
            next.apply(seat, play).ok()?;
            // A position that has come before leads nowhere, so it counts as the draw it may become.
            let is_drawn = next.earlier.contains(&draws::key(&next.board))
                || next.outcome().is_some_and(|it| !it.winners().contains(seat));
            let reply = search(&next.board, depth, -2 * MATE, 2 * MATE, &mut budget)?;
            Some((play, if is_drawn { 0 } else { -reply }))
        };
        moves.iter().map(score).collect()
    };
    let mut ranked = (0..8).map_while(&mut rank).last()?;
    ranked.sort_by_key(|&(_, score)| Reverse(score));
    let moves = ranked.into_iter().map(|(play, score)| (play, to_value(score))).collect();
    Some(Advice { moves, verdict: Verdict::Estimate })
}

/// The value to the side that is to move, once the captures that pay have been made.
pub fn value(board: &Board) -> f64 {
    to_value(search(board, 0, -2 * MATE, 2 * MATE, &mut 200).unwrap_or_else(|| score(board)))
}

/// The score for the side that is to move, or `None` if the budget runs out. Past its depth, the
/// search follows only captures, or a queen that is about to be taken would count in full.
fn search(
    board: &Board,
    depth: i32,
    mut floor: i32,
    ceiling: i32,
    budget: &mut u32,
) -> Option<i32> {
    *budget = budget.checked_sub(1)?;
    let mut moves = legal(board);
    if moves.is_empty() {
        // The sooner a mate comes, the more it is worth.
        return Some(if board.checkers().is_empty() { 0 } else { -MATE - depth });
    }
    let is_capture = |play: &Move| board.colors(!board.side_to_move()).has(play.to);
    if depth <= 0 {
        floor = floor.max(score(board));
        moves.retain(|play| depth > -6 && is_capture(play));
    }
    // Good moves first cut the search short: the biggest prey, taken by the smallest piece.
    moves.sort_by_cached_key(|it| (Reverse(board.piece_on(it.to)), board.piece_on(it.from)));
    for play in moves {
        if floor >= ceiling {
            break;
        }
        let mut next = board.clone();
        next.play_unchecked(play);
        floor = floor.max(-search(&next, depth - 1, -ceiling, -floor, budget)?);
    }
    Some(floor)
}
