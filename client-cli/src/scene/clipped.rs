//! A screen buffer that ignores writes outside one window.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthChar;

use super::Area;
use crate::output::text::inline;

pub struct ClippedBuffer<'a> {
    buffer: &'a mut Buffer,
    pub window: Rect,
}

impl<'a> ClippedBuffer<'a> {
    pub fn new(buffer: &'a mut Buffer, window: Rect) -> Self {
        Self { window: window.intersection(buffer.area), buffer }
    }

    pub fn put(&mut self, x: f32, y: f32, letter: char, style: Style) {
        let last = x + letter.width().unwrap_or(1) as f32 - 1.0;
        let window = area_of(self.window);
        if window.contains(x, y) && window.contains(last, y) {
            self.buffer[(x as u16, y as u16)].set_char(letter).set_style(style);
        }
    }

    pub fn write(&mut self, area: Area, text: &str, style: Style) {
        centred(area, text).for_each(|(x, y, letter)| self.put(x, y, letter, style));
    }
}

fn area_of(rect: Rect) -> Area {
    Area {
        x: rect.x.into(),
        y: rect.y.into(),
        width: rect.width.into(),
        height: rect.height.into(),
    }
}

/// The columns and rows of the window that an area touches.
pub fn covered_characters(window: Rect, area: Area) -> (Range<u16>, Range<u16>) {
    let within = |low: f32, high: f32, start: u16, end: u16| {
        (low as u16).max(start)..(high.ceil() as u16).min(end)
    };
    (
        within(area.x, area.right(), window.x, window.right()),
        within(area.y, area.bottom(), window.y, window.bottom()),
    )
}

/// Returns the position of each letter when the text is centred in an area.
pub fn centred(area: Area, text: &str) -> impl Iterator<Item = (f32, f32, char)> {
    let sized = |letter: char| Some((letter, letter.width().filter(|&width| width > 0)? as f32));
    let letters: Vec<(char, f32)> = inline(text).chars().filter_map(sized).collect();
    let width: f32 = letters.iter().map(|(_, width)| width).sum();
    let mut next = (area.x + (area.width - width) / 2.0 + 0.01).floor();
    letters.into_iter().map(move |(letter, width)| {
        next += width;
        (next - width, area.middle_row(), letter)
    })
}
