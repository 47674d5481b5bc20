//! The pieces as SVG. Each file draws a white piece, and the black one differs only in colour.

use cozy_chess::{Color, Piece};

/// In the order of `Piece::ALL`.
const DRAWINGS: [&str; 6] = [
    include_str!("pieces/pawn.svg"),
    include_str!("pieces/knight.svg"),
    include_str!("pieces/bishop.svg"),
    include_str!("pieces/rook.svg"),
    include_str!("pieces/queen.svg"),
    include_str!("pieces/king.svg"),
];

/// The colours of a piece's body and of the lines inside it.
const WHITE: [&str; 2] = ["#fbf7ee", "#161412"];
const BLACK: [&str; 2] = ["#35312e", "#d9d2c5"];

pub fn id(piece: Piece, colour: Color) -> String {
    format!("{colour}{piece}")
}

pub fn all() -> Vec<(String, String)> {
    let both = |(piece, white): (Piece, &str)| {
        let black = white.replace(WHITE[0], BLACK[0]).replace(WHITE[1], BLACK[1]);
        [(id(piece, Color::White), white.into()), (id(piece, Color::Black), black)]
    };
    Piece::ALL.into_iter().zip(DRAWINGS).flat_map(both).collect()
}
