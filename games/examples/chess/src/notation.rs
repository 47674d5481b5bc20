//! Writes moves in standard algebraic notation, and reads them in that and other usual spellings.

use cozy_chess::{Board, File, Move, Piece, Rank, Square, util};
use parlor_sdk::{Refusal, Result};

use crate::moves::{destination, is_castling, legal};

pub fn write(board: &Board, play: Move) -> String {
    util::display_san_move(board, play).to_string()
}

pub fn parse(board: &Board, text: &str) -> Result<Move> {
    let bare = bare(text);
    let readings = readings(board, &bare);
    if readings.is_empty() {
        return Err(Refusal::invalid("write a move like e4, Nf3, O-O, e8=Q or e2e4"));
    }
    let moves = legal(board);
    for reading in readings {
        let fits: Vec<Move> = moves.iter().copied().filter(|&it| reading.fits(board, it)).collect();
        match fits[..] {
            [] => {}
            [play] => return Ok(play),
            _ => {
                let fits: Vec<String> = fits.iter().map(|&play| write(board, play)).collect();
                return Err(Refusal::invalid(format!("say which: {}", fits.join(" or "))));
            }
        }
    }
    let check = if board.checkers().is_empty() { "" } else { ", and your king is in check" };
    Err(Refusal::illegal(format!("that move is not legal here{check}")))
}

/// The move without the signs that tell nothing, and with letters for figurines.
fn bare(text: &str) -> String {
    let letter = |sign| match "♙♘♗♖♕♔♟♞♝♜♛♚".chars().position(|figurine| figurine == sign)
    {
        Some(index) => char::from(Piece::index(index % 6)).to_ascii_uppercase(),
        None => sign,
    };
    let signs = text.trim().trim_end_matches("e.p.").chars();
    signs.filter(|&sign| !"xX:-=()/+#!? ".contains(sign)).map(letter).collect()
}

/// What the text may mean, the likeliest first. It is seldom more than one thing: "bc3" is a
/// pawn's capture, or else a bishop's move in lower case.
fn readings(board: &Board, text: &str) -> Vec<Reading> {
    let lower = text.to_ascii_lowercase().replace('0', "o");
    let king = board.king(board.side_to_move());
    if let Some(file) = [("oo", File::G), ("ooo", File::C)].iter().find(|it| it.0 == lower) {
        let to = Square::new(file.1, king.rank());
        let (file, rank) = (Some(File::E), Some(king.rank()));
        return vec![Reading { piece: Some(Piece::King), file, rank, to, promotion: None }];
    }
    let mut rest = lower.chars();
    let piece = rest.next().and_then(|letter| Piece::try_from(letter).ok());
    let lettered = piece.and_then(|piece| Reading::parse(Some(piece), rest.as_str()));
    match (Reading::parse(None, &lower), lettered) {
        (Some(_), Some(bishop)) if text.starts_with('B') => vec![bishop],
        (Some(squares), _) if squares.rank.is_some() => vec![squares],
        (Some(pawn), Some(bishop)) if pawn.to.file() == File::B => vec![bishop],
        (pawn, lettered) => pawn.into_iter().chain(lettered).collect(),
    }
}

/// All that a text says of a move.
struct Reading {
    piece: Option<Piece>,
    file: Option<File>,
    rank: Option<Rank>,
    to: Square,
    promotion: Option<Piece>,
}

impl Reading {
    /// Reads what follows the piece's letter, from the end.
    fn parse(piece: Option<Piece>, text: &str) -> Option<Self> {
        let mut rest: Vec<char> = text.chars().collect();
        let promotion = pop(&mut rest);
        let (to_rank, to_file) = (pop(&mut rest)?, pop(&mut rest)?);
        let (rank, mut file) = (pop(&mut rest), pop(&mut rest));
        // Without a letter, both squares name any piece. Otherwise it is a pawn, which keeps to its
        // file unless another is named.
        let piece = piece.or((file.is_none() || rank.is_none()).then_some(Piece::Pawn));
        if piece == Some(Piece::Pawn) {
            file = file.or(Some(to_file));
        }
        let to = Square::new(to_file, to_rank);
        rest.is_empty().then_some(Self { piece, file, rank, to, promotion })
    }

    fn fits(&self, board: &Board, play: Move) -> bool {
        let names_both_squares = self.file.is_some() && self.rank.is_some();
        (self.to == play.to || self.to == destination(board, play))
            && (names_both_squares || !is_castling(board, play))
            && self.piece.is_none_or(|piece| board.piece_on(play.from) == Some(piece))
            && self.file.is_none_or(|file| file == play.from.file())
            && self.rank.is_none_or(|rank| rank == play.from.rank())
            && self.promotion.is_none_or(|piece| play.promotion == Some(piece))
    }
}

/// Takes the last character, if it is a `T`.
fn pop<T: TryFrom<char>>(characters: &mut Vec<char>) -> Option<T> {
    let last = T::try_from(*characters.last()?).ok()?;
    characters.pop();
    Some(last)
}
