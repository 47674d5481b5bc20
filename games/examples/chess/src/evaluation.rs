//! Judges a position by its pieces and where they stand.

use cozy_chess::{Board, Color, Piece, Square};

/// In hundredths of a pawn, in the order of `Piece::ALL`.
const WORTH: [i32; 6] = [100, 310, 325, 500, 900, 0];

/// How far ahead the side that is to move stands.
pub fn score(board: &Board) -> i32 {
    strength(board, board.side_to_move()) - strength(board, !board.side_to_move())
}

/// A score as the engine wants it, between -1 and 1.
pub fn to_value(score: i32) -> f64 {
    f64::from(score) / f64::from(score.abs() + 500)
}

fn strength(board: &Board, colour: Color) -> i32 {
    let (own, other) = (board.colors(colour), board.colors(!colour));
    let is_ending = (other - board.pieces(Piece::Pawn)).len() <= 3;
    let mut score = 0;
    for piece in Piece::ALL {
        for square in own & board.pieces(piece) {
            let advance = square.rank().relative_to(colour) as i32;
            let place = match piece {
                Piece::Pawn if is_ending => 3 * advance * advance,
                Piece::Pawn => 2 * advance * centrality(square),
                Piece::Knight | Piece::Bishop => 6 * centrality(square),
                Piece::King if !is_ending => -10 * centrality(square),
                _ => centrality(square),
            };
            score += WORTH[piece as usize] + place;
        }
    }
    // To mate, drive the other king to the edge and walk up to it.
    if other.len() <= 2 && own.len() > other.len() {
        let [king, prey] = [board.king(colour), board.king(!colour)];
        let files = (king.file() as i32 - prey.file() as i32).abs();
        let ranks = (king.rank() as i32 - prey.rank() as i32).abs();
        score += 300 - 25 * centrality(prey) - 10 * (files + ranks);
    }
    score
}

/// From 0 in a corner to 6 in the centre.
fn centrality(square: Square) -> i32 {
    [square.file() as i32, square.rank() as i32].map(|line| line.min(7 - line)).iter().sum()
}
