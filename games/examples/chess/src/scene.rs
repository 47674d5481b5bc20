//! The board as a scene, from the viewer's side. A move is two squares, and then a piece if a pawn
//! is promoted.

use cozy_chess::{BitBoard, Color, Move, Piece, Square};
use parlor_sdk::{Form, Scene, Shape, Viewer};

use crate::moves::{destination, legal};
use crate::{Chess, notation, pictures};

const FRAME: u32 = 0x33302b;
const LIGHT: u32 = 0xc9b28c;
const DARK: u32 = 0x96714e;
const CHECK: u32 = 0xc8553d;

const PROMOTIONS: [Piece; 4] = [Piece::Queen, Piece::Rook, Piece::Bishop, Piece::Knight];
const NAMES: [&str; 6] = ["pawn", "knight", "bishop", "rook", "queen", "king"];
/// The filled glyphs serve both sides, since clients draw them in the side's colour.
const GLYPHS: [char; 6] = ['♟', '♞', '♝', '♜', '♛', '♚'];

pub fn draw(game: &Chess, viewer: Viewer, picks: &[&str]) -> Scene {
    let (board, mover) = (&game.board, game.board.side_to_move());
    let mut scene = Scene::new(42, 18, FRAME);
    scene.side(Some(game.seat(Color::White)), 0xffffff, 'w');
    scene.side(Some(game.seat(Color::Black)), 0x101010, 'b');

    // The ids that may come next, among the moves that begin with the picks.
    let mut next = Vec::new();
    for play in legal(board) {
        match &ids(game, play)[..] {
            ids if !ids.iter().take(picks.len()).eq(picks) => {}
            ids if ids.len() == picks.len() => scene.play = notation::write(board, play),
            ids => next.push(ids[picks.len()].clone()),
        }
    }

    let is_flipped = viewer == Viewer::Seat(game.seat(Color::Black));
    for square in Square::ALL {
        let seen = if is_flipped { square.flip_file() } else { square.flip_rank() };
        let (x, y) = (3 + 4 * seen.file() as u8, 1 + 2 * seen.rank() as u8);
        let colour = match BitBoard::LIGHT_SQUARES.has(square) {
            _ if square == board.king(mover) && !board.checkers().is_empty() => CHECK,
            true => LIGHT,
            false => DARK,
        };
        let id = square.to_string();
        let cell = scene.cell(&id, Shape::Panel, colour, [x, y, 4, 2]);
        cell.pickable(next.contains(&id)).held(picks.contains(&id.as_str()));
        if let Some((piece, colour)) = board.piece_on(square).zip(board.color_on(square)) {
            cell.put(figure(game, piece, colour));
        }
        if square.file() as u8 == square.rank() as u8 {
            scene.label([f64::from(x), 17.0, 4.0], square.file());
            scene.label([0.0, f64::from(y) + 0.5, 3.0], square.rank());
        }
    }
    for (y, piece) in (5..).step_by(2).zip(PROMOTIONS) {
        if next.contains(&piece.to_string()) {
            let cell = scene.cell(piece, Shape::Square, LIGHT, [37, y, 4, 2]);
            cell.put(figure(game, piece, mover)).name(NAMES[piece as usize]).pickable(true);
        }
    }

    let prompts = ["Pick a piece", "Pick where it goes", "Pick what the pawn becomes"];
    scene.prompt = prompts[picks.len().min(2)].into();
    if !board.checkers().is_empty() && game.outcome().is_none() {
        scene.notice("Check");
    }
    scene
}

/// The cells that make a move, in order.
fn ids(game: &Chess, play: Move) -> Vec<String> {
    let squares = [play.from, destination(&game.board, play)].map(|square| square.to_string());
    squares.into_iter().chain(play.promotion.map(|piece| piece.to_string())).collect()
}

/// A client shows the picture if it can, or else the glyph, or else the letter.
fn figure(game: &Chess, piece: Piece, colour: Color) -> parlor_sdk::scene::Piece {
    let side = if colour == Color::White { "white" } else { "black" };
    parlor_sdk::scene::Piece::new(Some(game.seat(colour)), Form::Disc)
        .picture(pictures::id(piece, colour))
        .glyph(GLYPHS[piece as usize])
        .text(char::from(piece).to_ascii_uppercase())
        .name(format!("{side} {}", NAMES[piece as usize]))
}
