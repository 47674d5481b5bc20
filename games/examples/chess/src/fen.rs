//! Reads a position that a person gives.

use cozy_chess::{Board, CastleRights, Color, File, get_king_moves};
use parlor_sdk::{Refusal, Result};

pub fn parse(text: &str) -> Result<Board> {
    let refuse = |why: &str| Refusal::invalid(format!("that FEN cannot be played: {why}"));
    let mut fields: Vec<&str> = text.split_whitespace().collect();
    if fields.len() == 4 {
        fields.extend(["0", "1"]);
    }
    let board = Board::from_fen(&fields.join(" "), false)
        .map_err(|why| refuse(why.to_string().to_lowercase().trim_end_matches('.')))?;

    // `cozy-chess` lets these three through.
    if fields[0].split('/').count() != 8 {
        return Err(refuse("a board has eight ranks"));
    }
    if get_king_moves(board.king(Color::White)).has(board.king(Color::Black)) {
        return Err(refuse("the kings touch"));
    }
    let may_castle = |colour| *board.castle_rights(colour) != CastleRights::EMPTY;
    if Color::ALL.iter().any(|&it| may_castle(it) && board.king(it).file() != File::E) {
        return Err(refuse("a king that has moved cannot castle"));
    }
    Ok(board)
}
