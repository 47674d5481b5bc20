//! Perfect play, by searching the whole game tree.

use std::cmp::Reverse;

use parlor_sdk::{Advice, Seat, Verdict};

use crate::grid::{Grid, Square};

pub fn advise(grid: Grid, seat: Seat, noise: u64) -> Advice<Square> {
    let mut scored = Vec::from_iter(grid.free().iter().map(|&it| (it, score(grid, seat, it))));
    let first_of_equals = noise % scored.len() as u64;
    scored.rotate_left(first_of_equals as usize);
    scored.sort_by_key(|&(_, score)| Reverse(score));
    let verdict = match scored[0].1 {
        1.. => Verdict::Won,
        0 => Verdict::Drawn,
        _ => Verdict::Lost,
    };
    let moves = scored.into_iter().map(|(square, score)| (square, score.signum().into())).collect();
    Advice { moves, verdict }
}

/// Scores marking a square: positive for a win, 0 for a draw and negative for a loss. A quicker win
/// scores higher.
fn score(mut grid: Grid, seat: Seat, square: Square) -> i8 {
    grid.mark(square, seat);
    let free = grid.free();
    if grid.has_line(seat) {
        return 1 + free.len() as i8;
    }
    -free.iter().map(|&reply| score(grid, 1 - seat, reply)).max().unwrap_or(0)
}
