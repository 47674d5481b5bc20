//! Lays out the pieces and dice within a cell.

use parlor_proto::v1::{Cell, Form, Piece, Scene, Stacking};
use unicode_width::UnicodeWidthStr;

use super::{Area, Rgb};

/// A stack has room for at least this many before it shows a count.
const MIN_STACK: f32 = 5.0;
const MAX_ITEMS: usize = 64;

/// One thing to draw in a cell: a piece, a die, or the marker of a piece that has left.
pub struct Item<'a> {
    /// The piece, or the one that has left. `None` for a die.
    pub piece: Option<&'a Piece>,
    pub area: Area,
    pub kind: Kind,
    pub colour: Rgb,
    /// A piece's mark or count, or a die's face.
    pub text: String,
    /// Whether the text can be left out, because it only marks the side and that is clear without
    /// it.
    pub can_omit_text: bool,
    pub is_changed: bool,
}

impl Item<'_> {
    /// Whether this is a glyph or a picture, or was one. It has no body whose rim could show a
    /// highlight, so its whole place is tinted.
    pub fn is_figure(&self) -> bool {
        self.piece.is_some_and(|piece| !piece.glyph.is_empty() || !piece.picture.is_empty())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Piece(Form),
    /// A piece that is its text alone.
    Glyph,
    Die {
        face: u32,
        is_spent: bool,
    },
    /// Marks the place that a piece has just left.
    Vacated,
}

/// The pips of a face, as columns and rows from -1 to 1. A face above 6 has none.
pub fn pips(face: u32) -> impl Iterator<Item = (f32, f32)> {
    let pairs = [(1.0, -1.0), (1.0, 1.0), (1.0, 0.0)];
    let count = if face <= 6 { face as usize } else { 0 };
    let pairs = pairs.into_iter().take(count / 2).flat_map(|(x, y)| [(x, y), (-x, -y)]);
    pairs.chain((count % 2 == 1).then_some((0.0, 0.0)))
}

pub struct ItemLayout<'a> {
    pub scene: &'a Scene,
    /// Whether items must be aligned to whole characters.
    pub snaps: bool,
}

impl<'a> ItemLayout<'a> {
    /// Everything in the cell but its cards.
    pub fn items(&self, cell: &'a Cell, area: Area) -> Vec<Item<'a>> {
        match cell.stacking() {
            Stacking::Unspecified => self.heap(cell, area),
            Stacking::Up | Stacking::Down => self.stack(cell, area),
        }
    }

    /// The area to highlight when the cursor is on the cell: the top of a stack, or else the whole
    /// cell.
    pub fn highlight_area(&self, cell: &Cell, area: Area) -> Area {
        match cell.stacking() {
            Stacking::Unspecified => area,
            _ => self.slot(cell, area, total(cell).min(self.capacity(area)).saturating_sub(1)),
        }
    }

    /// The height of one piece in a stack.
    fn step(&self, area: Area) -> f32 {
        let step = (area.width / 2.0).min(area.height / MIN_STACK);
        if self.snaps { step.floor().max(1.0) } else { step }
    }

    fn capacity(&self, area: Area) -> usize {
        ((area.height / self.step(area) + 0.01) as usize).clamp(1, MAX_ITEMS)
    }

    fn slot(&self, cell: &Cell, area: Area, nth: usize) -> Area {
        let (height, nth) = (self.step(area), nth as f32);
        let y = match cell.stacking() {
            Stacking::Up => area.bottom() - height * (nth + 1.0),
            _ => area.y + height * nth,
        };
        Area { y, height, ..area }
    }

    fn stack(&self, cell: &'a Cell, area: Area) -> Vec<Item<'a>> {
        let (total, capacity) = (total(cell), self.capacity(area));
        let shown = total.min(capacity);
        let change = pieces_of(cell).map(|piece| piece.change).max().unwrap_or(0);
        let pieces = pieces_of(cell).flat_map(|it| std::iter::repeat_n(it, it.count as usize));
        let mut items: Vec<Item> = (pieces.take(shown).enumerate())
            .map(|(nth, piece)| Item {
                is_changed: shown - nth <= change.max(0) as usize,
                ..self.piece(piece, 1, self.slot(cell, area, nth))
            })
            .collect();
        if let Some(top) = items.last_mut().filter(|_| total > capacity) {
            (top.text, top.can_omit_text) = (total.to_string(), false);
        }
        let gone = pieces_of(cell).map(|piece| piece.change).min().filter(|_| change <= 0);
        let vacated_slots = (shown..capacity).take(gone.unwrap_or(0).unsigned_abs() as usize);
        items.extend(vacated_slots.map(|nth| vacated(self.slot(cell, area, nth))));
        items
    }

    /// Lays out a cell that shows each kind of piece once, with its count.
    fn heap(&self, cell: &'a Cell, area: Area) -> Vec<Item<'a>> {
        let pieces = pieces_of(cell).filter(|piece| piece.count > 0);
        let dice = cell.dice.iter().map(|die| Item {
            piece: None,
            area,
            kind: Kind::Die { face: die.face, is_spent: die.spent },
            colour: self.side(die.seat).0,
            text: if die.face == 0 { "?".into() } else { die.face.to_string() },
            can_omit_text: false,
            is_changed: false,
        });
        let pieces = pieces.map(|piece| self.piece(piece, piece.count, area));
        let mut items: Vec<Item> = pieces.chain(dice).take(MAX_ITEMS).collect();
        if items.is_empty() {
            // The place of a card that has been played needs no marker.
            let left = pieces_of(cell).find(|piece| piece.change < 0);
            return Vec::from_iter(left.map(|piece| Item { piece: Some(piece), ..vacated(area) }));
        }
        // Dice go in one row. So do pieces, if each then has room for a disc and its count.
        let has_room = area.width / items.len() as f32 >= 5.0;
        let rows =
            if has_room || !cell.dice.is_empty() { 1 } else { area.height.max(1.0) as usize };
        let per_row = items.len().div_ceil(rows);
        let height = area.height / items.len().div_ceil(per_row) as f32;
        for (row, items) in items.chunks_mut(per_row).enumerate() {
            let weight = |item: &Item| if has_room { 1.0 } else { item.text.width() as f32 + 1.0 };
            let (mut x, all) = (area.x, items.iter().map(weight).sum::<f32>());
            for item in items {
                let width = area.width * weight(item) / all;
                let slot = Area { x, y: area.y + height * row as f32, width, height };
                item.area = if self.snaps { slot.snapped() } else { slot };
                x += width;
            }
        }
        items
    }

    fn piece(&self, piece: &'a Piece, count: u32, area: Area) -> Item<'a> {
        let (colour, mark) = self.side(piece.seat);
        let name =
            [&piece.glyph, &piece.text].into_iter().find(|it| !it.is_empty()).map_or(mark, |it| it);
        let is_distinct =
            self.scene.sides.len() == 1 || matches!(piece.form(), Form::Ring | Form::Cross);
        Item {
            piece: Some(piece),
            area,
            kind: if piece.glyph.is_empty() { Kind::Piece(piece.form()) } else { Kind::Glyph },
            colour: piece.color.map_or(colour, Rgb::of),
            text: if count > 1 { format!("{count}{name}") } else { name.into() },
            can_omit_text: is_distinct
                && count == 1
                && piece.text.is_empty()
                && piece.glyph.is_empty(),
            is_changed: piece.change != 0,
        }
    }

    pub fn side(&self, seat: Option<u32>) -> (Rgb, &'a str) {
        let side = self.scene.sides.iter().find(|side| side.seat == seat);
        side.map_or((Rgb::of(0x999999), "?"), |side| (Rgb::of(side.color), side.mark.as_str()))
    }
}

fn pieces_of(cell: &Cell) -> impl Iterator<Item = &Piece> {
    cell.pieces.iter().filter(|piece| piece.card.is_none())
}

fn total(cell: &Cell) -> usize {
    pieces_of(cell).map(|piece| piece.count as usize).sum()
}

fn vacated(area: Area) -> Item<'static> {
    let (kind, colour, text) = (Kind::Vacated, Rgb::CHANGED, String::new());
    Item { piece: None, area, kind, colour, text, can_omit_text: false, is_changed: true }
}
