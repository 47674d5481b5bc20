//! A picture of 64 dots to a character, of which a block character can show two colours.

use std::cmp::Reverse;
use std::collections::HashMap;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::blocks::{Dots, parting};
use super::sheet::{Sheet, centred, touched};
use super::{Area, Depth, Rgb};

#[derive(Clone)]
struct Tile {
    /// Each colour with its dots, the most common first. There is always one.
    patches: Vec<(Rgb, Dots)>,
    letter: Option<(char, Rgb)>,
}

impl Tile {
    fn recolour(&mut self, covered: Dots, new: impl Fn(Rgb) -> Rgb) {
        let parts = |(old, dots): (Rgb, Dots)| [(old, dots & !covered), (new(old), dots & covered)];
        for (colour, dots) in std::mem::take(&mut self.patches).into_iter().flat_map(parts) {
            match self.patches.iter_mut().find(|patch| patch.0 == colour) {
                Some(patch) => patch.1 |= dots,
                None if dots != 0 => self.patches.push((colour, dots)),
                None => {}
            }
        }
        self.patches.sort_by_key(|patch| Reverse(patch.1.count_ones()));
    }

    /// A character, its ink and its ground.
    fn look(&self) -> (char, Rgb, Rgb) {
        let (ground, grounds) = self.patches[0];
        match (self.letter, self.patches.get(1)) {
            (Some((letter, ink)), _) => (letter, ink, ground),
            (None, None) => (' ', ground, ground),
            (None, Some(&(other, others))) => match parting(grounds, others) {
                (block, true) => (block, ground, other),
                (block, false) => (block, other, ground),
            },
        }
    }
}

pub struct Canvas {
    window: Rect,
    tiles: Vec<Tile>,
}

impl Canvas {
    /// Covers the part of `area` that is in the window.
    pub fn new(window: Rect, area: Area, colour: Rgb) -> Self {
        let (columns, rows) = touched(window, area);
        let window = Rect::new(columns.start, rows.start, columns.len() as u16, rows.len() as u16);
        let tile = Tile { patches: vec![(colour, Dots::MAX)], letter: None };
        Self { window, tiles: vec![tile; window.area() as usize] }
    }

    fn tile(&mut self, x: u16, y: u16) -> Option<&mut Tile> {
        let Rect { x: left, y: top, width, .. } = self.window;
        let index = || usize::from(y - top) * usize::from(width) + usize::from(x - left);
        self.window.contains((x, y).into()).then(index).map(|index| &mut self.tiles[index])
    }

    /// Recolours the dots of an area that are inside a shape, which is asked about places from -1
    /// to 1 across and down the area.
    pub fn shade(
        &mut self,
        area: Area,
        inside: impl Fn(f32, f32) -> bool,
        new: impl Fn(Rgb) -> Rgb,
    ) {
        let (columns, rows) = touched(self.window, area);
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
                self.tile(x, y).into_iter().for_each(|tile| tile.recolour(covered, &new));
            }
        }
    }

    pub fn fill(&mut self, area: Area, inside: impl Fn(f32, f32) -> bool, colour: Rgb) {
        self.shade(area, inside, |_| colour);
    }

    /// Writes in the middle of an area, in an ink that suits what lies under each letter.
    pub fn write(&mut self, area: Area, text: &str, ink: impl Fn(Rgb) -> Rgb) {
        for (x, y, letter) in centred(area, text).filter(|&(x, y, _)| x >= 0.0 && y >= 0.0) {
            if let Some(tile) = self.tile(x as u16, y as u16) {
                tile.letter = Some((letter, ink(tile.patches[0].0)));
            }
        }
    }

    pub fn print(&self, depth: Depth, sheet: &mut Sheet) {
        let mut known = HashMap::new();
        let mut shown = |it: Rgb| *known.entry(it).or_insert_with(|| it.for_terminal(depth));
        for (tile, at) in self.tiles.iter().zip(self.window.positions()) {
            let (letter, ink, ground) = tile.look();
            let style = Style::new().fg(shown(ink)).bg(shown(ground));
            let style = if tile.letter.is_some() { style.bold() } else { style };
            sheet.put(at.x.into(), at.y.into(), letter, style);
        }
    }
}
