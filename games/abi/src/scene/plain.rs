//! Reduces a scene to what version 1 of the extension can say.

use super::read::{MAX_EXTENT, MAX_TEXT_BYTES};
use super::{Cell, Piece, Scene, Side};

impl Scene {
    /// The scene for a host that has only `parlor.scene/1`. Cards become lettered tiles, the notice
    /// becomes a label below the board, and the prompt says what to type in place of the inputs.
    pub fn plain(mut self) -> Self {
        (self.prompt, self.sides) = (self.plain_prompt(), self.plain_sides());
        self.ask("", []);
        if self.play.len() > MAX_TEXT_BYTES {
            self.play.clear();
        }
        let notice = std::mem::take(&mut self.notice);
        if !notice.is_empty() && self.height + 1.0 <= MAX_EXTENT {
            self.label([0.0, self.height, self.width], notice);
            self.height += 1.0;
        }
        Self { cells: self.cells.into_iter().map(plain_cell).collect(), ..self }
    }

    /// The prompt for a client that knows no inputs, whose player must type the whole move.
    pub fn plain_prompt(&self) -> String {
        if self.inputs.is_empty() {
            return self.prompt.clone();
        }
        let pattern = self.filled(self.inputs.iter().map(|input| format!("<{}>", input.label)));
        match self.prompt.trim_end_matches(['.', ':']) {
            "" => format!("Type {pattern}"),
            prompt => format!("{prompt}: type {pattern}"),
        }
    }

    /// The sides, with one for nobody if cards need it to be drawn as tiles.
    pub fn plain_sides(&self) -> Vec<Side> {
        let mut sides = self.sides.clone();
        let has_cards = self.cells.iter().flat_map(|cell| &cell.pieces).any(|it| it.card.is_some());
        if has_cards && sides.iter().all(|side| side.owner.is_some()) {
            let mark = ('#'..='~').find(|&mark| sides.iter().all(|side| side.mark != mark));
            sides.extend(mark.map(|mark| Side { owner: None, colour: 0xf5f2ea, mark }));
        }
        sides
    }
}

fn plain_cell(cell: Cell) -> Cell {
    let plain = |it: &Piece| Piece::new(it.owner, it.form).count(it.count).text(it.plain_text());
    Cell {
        pieces: cell.pieces.iter().map(plain).collect(),
        is_never_default: false,
        name: String::new(),
        picture: String::new(),
        lines: Vec::new(),
        ..cell
    }
}
