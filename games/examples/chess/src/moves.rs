//! Moves, and their codes.

use cozy_chess::{Board, File, Move, Piece, Square};

/// A move. `cozy-chess` holds castling as the king taking its own rook.
#[derive(Clone, Copy, Debug)]
pub struct Play(pub Move);

impl From<Play> for u64 {
    fn from(Play(play): Play) -> Self {
        play.from as u64 | (play.to as u64) << 6 | play.promotion.map_or(0, |it| it as u64) << 12
    }
}

impl TryFrom<u64> for Play {
    type Error = ();

    fn try_from(code: u64) -> Result<Self, ()> {
        let [from, to] = [code, code >> 6].map(|bits| Square::index(bits as usize % 64));
        let promotion = match code >> 12 {
            0 => None,
            index @ 1..=4 => Some(Piece::index(index as usize)),
            _ => return Err(()),
        };
        Ok(Self(Move { from, to, promotion }))
    }
}

pub fn legal(board: &Board) -> Vec<Move> {
    let mut all = Vec::with_capacity(48);
    board.generate_moves(|moves| {
        all.extend(moves);
        false
    });
    all
}

pub fn is_castling(board: &Board, play: Move) -> bool {
    board.colors(board.side_to_move()).has(play.to)
}

/// Where the piece that moves ends up.
pub fn destination(board: &Board, play: Move) -> Square {
    match is_castling(board, play) {
        true => Square::new(if play.to > play.from { File::G } else { File::C }, play.to.rank()),
        false => play.to,
    }
}
