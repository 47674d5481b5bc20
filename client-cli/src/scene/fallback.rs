//! Builds a scene for a game that has none, from its text board and a button for each move.

use parlor_proto::v1::{Cell, Label, Scene, Shape, View};
use unicode_width::UnicodeWidthStr;

use crate::output::text::block;
use crate::screen::wrap::truncate;

/// The width that an 80-column terminal leaves for the board.
const WIDTH: f32 = 52.0;
const MAX_BUTTONS: usize = 400;

/// Builds the scene. Each button's id is the move that it plays.
pub fn fallback_scene(view: &View) -> Scene {
    let board = block(if view.text.is_empty() { &view.position } else { &view.text });
    let has_examples = view.free_text && !view.legal_moves.is_empty();
    let heading = if has_examples { &["", "For example:"][..] } else { &[] };
    let line = |(y, text): (u16, &str)| Label {
        x: 0.0,
        y: y.into(),
        width: text.width() as f32,
        text: text.into(),
    };
    let labels: Vec<Label> =
        (0..u16::MAX).zip(board.lines().chain(heading.iter().copied())).map(line).collect();

    let moves = &view.legal_moves[..view.legal_moves.len().min(MAX_BUTTONS)];
    let caption = |text: &str| truncate(text, WIDTH as usize - 5);
    let pitch = moves.iter().map(|text| caption(text).width()).max().unwrap_or(0) + 5;
    let per_row = (WIDTH as usize / pitch).max(1);
    let button = |(nth, text): (usize, &String)| Cell {
        id: text.clone(),
        text: caption(text),
        shape: Shape::Button.into(),
        x: (nth % per_row * pitch) as f32,
        y: (labels.len() + 1 + nth / per_row) as f32,
        width: (pitch - 1) as f32,
        height: 1.0,
        pickable: true,
        ..Cell::default()
    };
    let cells: Vec<Cell> = moves.iter().enumerate().map(button).collect();
    let is_cut = view.legal_moves_truncated || moves.len() < view.legal_moves.len();
    let prompt = match (view.free_text, is_cut) {
        (true, _) => "Type your move",
        (_, true) => "Pick a move, or type one that is not listed",
        _ => "Pick a move",
    };
    let rights = cells.iter().map(|cell| cell.x + cell.width);
    let width = rights.chain(labels.iter().map(|label| label.width)).fold(0.0, f32::max);
    let height = cells.last().map_or(labels.len() as f32, |last| last.y + 1.0);
    Scene { width, height, cells, labels, prompt: prompt.into(), ..Scene::default() }
}
