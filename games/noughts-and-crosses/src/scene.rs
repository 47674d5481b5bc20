//! The grid as a scene. Picking a free square plays it.

use parlor_sdk::{Form, Scene, Shape};

use crate::grid::{Grid, Square};

const BACKGROUND: u32 = 0x1c2430;
const SQUARE: u32 = 0x34425a;
const WINNING_SQUARE: u32 = 0x5a6f96;

pub fn draw(grid: Grid, picks: &[&str]) -> Scene {
    let mut scene = Scene::new(25, 11, BACKGROUND);
    scene.side(Some(0), 0xff8a70, 'X');
    scene.side(Some(1), 0x7fd4ff, 'O');
    for (row, squares) in (0..).zip(Square::ROWS) {
        for (column, square) in (0..).zip(squares) {
            let colour = if grid.is_in_line(square) { WINNING_SQUARE } else { SQUARE };
            let place = [2 + 7 * column, 1 + 3 * row, 7, 3];
            let cell = scene.cell(square.name(), Shape::Square, colour, place).text(square.name());
            match grid.owner(square) {
                Some(seat) => cell.piece(Some(seat), [Form::Cross, Form::Ring][seat], 1),
                None => cell.pickable(picks.is_empty()),
            };
        }
    }
    scene.prompt = "Pick a square".into();
    scene.play = picks.concat();
    scene
}
