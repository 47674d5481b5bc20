//! The plain ASCII form of a scene, for a terminal whose locale has no Unicode.

use any_ascii::any_ascii_char;
use parlor_proto::v1::{Piece, Scene};

use super::cards::suit_symbol;

/// The letter that players write for a game's symbol. Black chess pieces are in lower case.
pub fn ascii_symbol(symbol: char) -> Option<char> {
    const SYMBOLS: &str = "♔♕♖♗♘♙♚♛♜♝♞♟♠♤♥♡♦♢♣♧⚀⚁⚂⚃⚄⚅⛀⛁⛂⛃○◯★☆";
    const LETTERS: &str = "KQRBNPkqrbnpSSHHDDCC123456oOxXoO**";
    SYMBOLS.chars().zip(LETTERS.chars()).find(|pair| pair.0 == symbol).map(|pair| pair.1)
}

fn transliterate(text: &mut String) {
    if text.is_ascii() {
        return;
    }
    let mut plain = String::new();
    for letter in text.chars() {
        match ascii_symbol(letter) {
            Some(symbol) => plain.push(symbol),
            None if letter.is_ascii() => plain.push(letter),
            // An emoji is spelt as a name between colons.
            None => plain.push_str(any_ascii_char(letter).trim_matches(':')),
        }
    }
    *text = plain;
}

/// Returns the scene with no glyphs, and with all its text spelt in ASCII.
pub fn in_ascii(mut scene: Scene) -> Scene {
    for cell in &mut scene.cells {
        let room = cell.width as usize;
        transliterate_within(&mut cell.text, room);
        cell.pieces.iter_mut().for_each(|piece| plain_piece(piece, room));
    }
    scene.labels.iter_mut().for_each(|label| transliterate(&mut label.text));
    transliterate(&mut scene.notice);
    scene
}

/// A name that stands for one symbol can be long, so it is cut to the cell's width.
fn transliterate_within(text: &mut String, room: usize) {
    let room = room.max(text.chars().count());
    transliterate(text);
    text.truncate(room);
}

fn plain_piece(piece: &mut Piece, room: usize) {
    // Leave room for the side's mark and for brackets.
    let room = room.saturating_sub(4);
    transliterate_within(&mut piece.text, room);
    match &mut piece.card {
        Some(card) => {
            transliterate(&mut card.rank);
            if piece.glyph.is_empty() {
                piece.glyph = suit_symbol(card.suit()).into();
            }
            transliterate_within(&mut piece.glyph, 1);
        }
        None => piece.glyph.clear(),
    }
}
