//! A canvas with 8 by 8 dots in each character. It is printed with block characters, so each
//! character shows at most two colours.

use std::cmp::Reverse;
use std::collections::HashMap;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::blocks::{Dots, best_block};
use super::clipped::{ClippedBuffer, centred, covered_characters};
use super::{Area, ColourDepth, Rgb};

/// The contents of one character.
#[derive(Clone)]
struct Tile {
    /// Each colour and the dots that have it, the most common first. This is never empty.
    regions: Vec<(Rgb, Dots)>,
    letter: Option<(String, Rgb)>,
    /// A part of a line or a pattern. Unlike a letter, it is hidden by what is filled in over it.
    stroke: Option<(&'static str, Rgb)>,
}

impl Tile {
    fn recolour(&mut self, covered: Dots, new: impl Fn(Rgb) -> Rgb) {
        let parts = |(old, dots): (Rgb, Dots)| [(old, dots & !covered), (new(old), dots & covered)];
        for (colour, dots) in std::mem::take(&mut self.regions).into_iter().flat_map(parts) {
            match self.regions.iter_mut().find(|region| region.0 == colour) {
                Some(region) => region.1 |= dots,
                None if dots != 0 => self.regions.push((colour, dots)),
                None => {}
            }
        }
        self.regions.sort_by_key(|region| Reverse(region.1.count_ones()));
    }

    /// Returns the character that best shows the tile, with its foreground and background colours.
    fn to_character(&self) -> (String, Rgb, Rgb) {
        let (background, background_dots) = self.regions[0];
        let stroke = self.stroke.map(|(symbol, colour)| (symbol.into(), colour));
        match (self.letter.clone().or(stroke), self.regions.get(1)) {
            (Some((letter, text_colour)), _) => (letter, text_colour, background),
            (None, None) => (" ".into(), background, background),
            (None, Some(&(other, others))) => match best_block(background_dots, others) {
                (block, true) => (block.into(), background, other),
                (block, false) => (block.into(), other, background),
            },
        }
    }
}

pub fn everywhere(_: f32, _: f32) -> bool {
    true
}

pub struct Canvas {
    window: Rect,
    tiles: Vec<Tile>,
}

impl Canvas {
    /// Creates a canvas for the part of `area` that is inside the window.
    pub fn new(window: Rect, area: Area, colour: Rgb) -> Self {
        let (columns, rows) = covered_characters(window, area);
        let window = Rect::new(columns.start, rows.start, columns.len() as u16, rows.len() as u16);
        let tile = Tile { regions: vec![(colour, Dots::MAX)], letter: None, stroke: None };
        Self { window, tiles: vec![tile; window.area() as usize] }
    }

    fn tile(&mut self, x: u16, y: u16) -> Option<&mut Tile> {
        let Rect { x: left, y: top, width, .. } = self.window;
        let index = || usize::from(y - top) * usize::from(width) + usize::from(x - left);
        self.window.contains((x, y).into()).then(index).map(|index| &mut self.tiles[index])
    }

    /// Recolours the dots of `area` for which `inside` is true. `inside` is given coordinates from
    /// -1 to 1 across and down the area.
    pub fn shade(
        &mut self,
        area: Area,
        inside: impl Fn(f32, f32) -> bool,
        new: impl Fn(Rgb) -> Rgb,
    ) {
        self.paint(area, inside, |tile, covered| tile.recolour(covered, &new));
    }

    fn paint(
        &mut self,
        area: Area,
        inside: impl Fn(f32, f32) -> bool,
        apply: impl Fn(&mut Tile, Dots),
    ) {
        let (columns, rows) = covered_characters(self.window, area);
        let (middle, centre) = area.centre();
        let places = |start: u16, centre: f32, extent: f32| -> [f32; 8] {
            let dot = |nth| f32::from(start) + (nth as f32 + 0.5) / 8.0;
            std::array::from_fn(|nth| 2.0 * (dot(nth) - centre) / extent)
        };
        for y in rows {
            let downs = places(y, centre, area.height);
            for x in columns.clone() {
                let acrosses = places(x, middle, area.width);
                let mut covered: Dots = 0;
                for dot in 0..64 {
                    let (across, down) = (acrosses[dot % 8], downs[dot / 8]);
                    let is_inside =
                        across.abs() <= 1.0 && down.abs() <= 1.0 && inside(across, down);
                    covered |= Dots::from(is_inside) << dot;
                }
                self.tile(x, y).into_iter().for_each(|tile| apply(tile, covered));
            }
        }
    }

    pub fn fill(&mut self, area: Area, inside: impl Fn(f32, f32) -> bool, colour: Rgb) {
        self.paint(area, inside, |tile, covered| {
            tile.recolour(covered, |_| colour);
            tile.stroke.take_if(|_| covered.count_ones() >= 16);
        });
    }

    /// Removes the letters from every character that the area touches.
    pub fn erase(&mut self, area: Area) {
        self.paint(area, everywhere, |tile, _| (tile.letter, tile.stroke) = (None, None));
    }

    /// Repeats a symbol over an area.
    pub fn pattern(&mut self, area: Area, symbol: &'static str, colour: Rgb) {
        self.paint(area, everywhere, |tile, _| tile.stroke = Some((symbol, colour)));
    }

    /// The main colour behind a text in the middle of an area, if that is in the window.
    pub fn colour_at(&mut self, area: Area) -> Option<Rgb> {
        let tile = self.tile(area.centre().0 as u16, area.middle_row() as u16);
        tile.map(|tile| tile.regions[0].0)
    }

    /// Writes text in the middle of an area. `text_colour` chooses each letter's colour from its
    /// background.
    pub fn write(&mut self, area: Area, text: &str, text_colour: impl Fn(Rgb) -> Rgb) {
        for (x, y, letter) in centred(area, text).filter(|&(x, y, _)| x >= 0.0 && y >= 0.0) {
            if let Some(tile) = self.tile(x as u16, y as u16) {
                tile.letter = Some((letter, text_colour(tile.regions[0].0)));
            }
        }
    }

    pub fn print(&self, depth: ColourDepth, clipped: &mut ClippedBuffer) {
        let mut known = HashMap::new();
        let mut shown = |it: Rgb| *known.entry(it).or_insert_with(|| it.for_terminal(depth));
        for (tile, at) in self.tiles.iter().zip(self.window.positions()) {
            let (letter, text_colour, background) = tile.to_character();
            let style = Style::new().fg(shown(text_colour)).bg(shown(background));
            let style = if tile.letter.is_some() { style.bold() } else { style };
            clipped.put(at.x.into(), at.y.into(), &letter, style);
        }
    }
}
