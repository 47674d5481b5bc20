//! Lays out the cards of a cell, and says what each one shows.

use parlor_proto::v1::{Card, Cell, Piece, Stacking, Suit};
use unicode_width::UnicodeWidthStr;

use super::clipped::fitted;
use super::{Area, Rgb};

pub const PAPER: Rgb = Rgb::of(0xfbf9f2);
const MAX_CARDS: usize = 32;

/// One card, or a pile of identical ones.
pub struct PlacedCard<'a> {
    pub piece: &'a Piece,
    pub card: &'a Card,
    pub area: Area,
    /// The part that the next card leaves uncovered.
    pub visible: Area,
}

pub fn suit_symbol(suit: Suit) -> &'static str {
    match suit {
        Suit::Unspecified => "",
        Suit::Clubs => "♣",
        Suit::Diamonds => "♦",
        Suit::Hearts => "♥",
        Suit::Spades => "♠",
    }
}

fn cards_of(cell: &Cell) -> impl Iterator<Item = (&Piece, &Card)> {
    let present = cell.pieces.iter().filter(|piece| piece.count > 0);
    present.filter_map(|piece| Some((piece, piece.card.as_ref()?))).take(MAX_CARDS)
}

pub fn has_cards(cell: &Cell) -> bool {
    cards_of(cell).next().is_some()
}

/// Lays out the cards of `cells[index]`. `area_of` says where a cell is, and `snaps` whether cards
/// must be aligned to whole characters.
pub fn lay_out<'a>(
    cells: &'a [Cell],
    index: usize,
    area_of: impl Fn(&Cell) -> Area,
    snaps: bool,
) -> Vec<PlacedCard<'a>> {
    let place = |cell| place_cards(cell, area_of(cell), snaps);
    let mut cards = place(&cells[index]);
    // A hand is a row of overlapping cells, so the next cell may cover this one's last card.
    let mut cover = cells.get(index + 1).and_then(|next| place(next).first().map(|it| it.area));
    for card in cards.iter_mut().rev() {
        card.visible = cover.map_or(card.area, |cover| uncovered(card.area, cover));
        cover = Some(card.area);
    }
    cards
}

fn place_cards(cell: &Cell, area: Area, snaps: bool) -> Vec<PlacedCard<'_>> {
    let gaps = cards_of(cell).count().saturating_sub(1) as f32;
    let is_column = cell.stacking() != Stacking::Unspecified;
    let height = if is_column { area.height.min(area.width / 1.5).max(1.0) } else { area.height };
    // A terminal needs a wider card than a real one, to have room for "10" and an edge.
    let width = if snaps { (1.5 * height + 0.5).round().max(4.0) } else { 1.5 * height };
    let is_plain = |(_, card): (_, &Card)| !card.face_down && card.suit() == Suit::Unspecified;
    let fills_cell = gaps == 0.0 && !is_column && cards_of(cell).all(is_plain);
    let width = if fills_cell { area.width } else { width };
    let (width, height) = (width.min(area.width), if snaps { height.floor() } else { height });
    let pitch = match is_column {
        true => ((area.height - height) / gaps.max(1.0)).min(1.0),
        false => ((area.width - width) / gaps.max(1.0)).min(width + 1.0),
    };
    let pitch = if snaps && pitch >= 1.0 { pitch.floor() } else { pitch };
    let place = |nth: f32| {
        let centred = area.x + (area.width - width) / 2.0;
        let (x, y) = match cell.stacking() {
            Stacking::Unspecified => (centred + pitch * (nth - gaps / 2.0), area.y),
            Stacking::Down => (centred, area.y + pitch * nth),
            Stacking::Up => (centred, area.bottom() - height - pitch * (gaps - nth)),
        };
        let [x, y] = [x, y].map(|edge| if snaps { (edge + 0.01).floor() } else { edge });
        Area { x, y, width, height }
    };
    let placed = |(nth, (piece, card))| {
        let area = place(nth as f32);
        PlacedCard { piece, card, area, visible: area }
    };
    cards_of(cell).enumerate().map(placed).collect()
}

fn uncovered(area: Area, cover: Area) -> Area {
    let (across, down) = (cover.x - area.x, cover.y - area.y);
    if across >= area.width || across < 0.0 || down >= area.height || cover.bottom() <= area.y {
        area
    } else if across > 0.0 {
        Area { width: across, ..area }
    } else {
        Area { height: down.max(0.0), ..area }
    }
}

impl PlacedCard<'_> {
    /// The colour of the print, or of the back.
    pub fn colour(&self) -> Rgb {
        Rgb::of(self.piece.color.unwrap_or(match self.card.suit() {
            _ if self.card.face_down => 0x2b4a9b,
            Suit::Diamonds | Suit::Hearts => 0xcc1f2d,
            _ => 0x16161a,
        }))
    }

    /// Light print, such as yellow, would not show on paper. Such a card takes that colour itself.
    pub fn face_and_print(&self) -> (Rgb, Rgb) {
        match self.colour() {
            colour if self.card.face_down || colour.contrast(PAPER) < 2.5 => {
                (colour, colour.text_colour())
            }
            colour => (PAPER, colour),
        }
    }

    pub fn symbol(&self) -> &str {
        match &self.piece.glyph[..] {
            "" => suit_symbol(self.card.suit()),
            glyph => glyph,
        }
    }

    /// The size of a pile. It is empty for a single card.
    pub fn count(&self) -> String {
        if self.piece.count > 1 { self.piece.count.to_string() } else { String::new() }
    }

    /// What a terminal writes on the face, and where. `margin` is the width of the card's edge.
    pub fn texts(&self, margin: f32) -> Vec<(Area, String)> {
        let (rank, symbol, visible) = (&self.card.rank[..], self.symbol(), self.visible);
        let row = |nth: f32| Area { y: visible.y + nth, height: 1.0, ..visible };
        let at_left = |nth: f32, text: &str| {
            let text = fitted(text, visible.width as usize);
            let width = text.width() as f32;
            let indent = margin.min(visible.width - width.max(rank.width() as f32)).max(0.0);
            (Area { x: visible.x + indent, width, ..row(nth) }, text)
        };
        let is_whole = visible == self.area;
        let mut texts = match () {
            () if self.card.face_down => {
                // A space on each side lifts the count off the pattern.
                let count = self.count();
                let padded =
                    format!("{count:^0$}", (count.len() + 2).min((visible.width - 2.0) as usize));
                return Vec::from_iter((!count.is_empty()).then_some((visible, padded)));
            }
            () if symbol.is_empty() && is_whole => {
                vec![(visible, fitted(rank, visible.width as usize))]
            }
            () if visible.height < 2.0 => vec![at_left(0.0, &format!("{rank}{symbol}"))],
            () if is_whole && visible.height >= 3.0 => {
                vec![at_left(0.0, rank), (visible, symbol.into())]
            }
            () => vec![at_left(0.0, rank), at_left(1.0, symbol)],
        };
        if self.piece.count > 1 && visible.height >= 3.0 {
            texts.push((row(visible.height - 1.0), format!("x{}", self.piece.count)));
        }
        texts
    }
}
