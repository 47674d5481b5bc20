//! Tells the engine's search how good a position is. Random games of chess would tell it nothing.

use cozy_chess::{Board, Color, Piece, Square};

/// In hundredths of a pawn, in the order of `Piece::ALL`.
const WORTH: [i32; 6] = [100, 310, 325, 500, 900, 0];

/// The value to the side that is to move, between -1 and 1.
pub fn value(board: &Board) -> f64 {
    let score = f64::from(after_captures(board, -i32::MAX, i32::MAX, 4));
    score / (score.abs() + 500.0)
}

/// The score once the captures that pay have been made, by alpha-beta search. Without this, a
/// queen that is about to be taken would count in full.
fn after_captures(board: &Board, mut floor: i32, ceiling: i32, depth: u8) -> i32 {
    let mover = board.side_to_move();
    floor = floor.max(score(board, mover) - score(board, !mover));
    if depth == 0 || floor >= ceiling {
        return floor;
    }
    let mut captures = Vec::new();
    board.generate_moves(|mut moves| {
        moves.to &= board.colors(!mover);
        captures.extend(moves);
        false
    });
    captures.sort_by_key(|it| (std::cmp::Reverse(board.piece_on(it.to)), board.piece_on(it.from)));
    for capture in captures {
        let mut next = board.clone();
        next.play_unchecked(capture);
        floor = floor.max(-after_captures(&next, -ceiling, -floor, depth - 1));
        if floor >= ceiling {
            break;
        }
    }
    floor
}

fn score(board: &Board, colour: Color) -> i32 {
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
