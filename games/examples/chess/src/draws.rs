//! The draws that need no agreement, apart from stalemate.

use cozy_chess::{BitBoard, Board, Color, Move, Piece, Rank, Square, get_pawn_attacks};

/// Why the game is drawn, if it is. `earlier` has the keys of the positions before this one.
pub fn reason(board: &Board, earlier: &[u64]) -> Option<&'static str> {
    let key = key(board);
    if !can_mate(board, Color::White) && !can_mate(board, Color::Black) {
        Some("insufficient material")
    } else if earlier.iter().filter(|&&other| other == key).count() >= 2 {
        Some("threefold repetition")
    } else {
        (board.halfmove_clock() >= 100).then_some("the fifty-move rule")
    }
}

/// A hash that is equal for positions that count as the same. An en passant square tells two
/// apart only if the capture is legal.
pub fn key(board: &Board) -> u64 {
    let mover = board.side_to_move();
    let can_capture = board.en_passant().is_some_and(|file| {
        let to = Square::new(file, Rank::Sixth.relative_to(mover));
        let pawns = get_pawn_attacks(to, !mover) & board.pieces(Piece::Pawn);
        pawns.iter().any(|from| board.is_legal(Move { from, to, promotion: None }))
    });
    if can_capture { board.hash() } else { board.hash_without_ep() }
}

/// Whether a side has the pieces to mate, if the other side helps.
pub fn can_mate(board: &Board, colour: Color) -> bool {
    let [pawns, knights, bishops, _, queens, kings] = Piece::ALL.map(|piece| board.pieces(piece));
    let own = board.colors(colour) - kings;
    if own.is_empty() {
        false
    } else if own.len() == 1 && own.is_subset(knights) {
        // The king must be hemmed in by a piece of its own. A queen there could take the knight.
        !(board.colors(!colour) - kings - queens).is_empty()
    } else if own.is_subset(bishops) {
        let shades = [BitBoard::LIGHT_SQUARES, BitBoard::DARK_SQUARES];
        !(pawns | knights).is_empty() || shades.iter().all(|&shade| !bishops.is_disjoint(shade))
    } else {
        true
    }
}
