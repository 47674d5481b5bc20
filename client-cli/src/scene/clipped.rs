//! A screen buffer that ignores writes outside one window.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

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

    /// Writes one letter, which may be wide and may have combining marks.
    pub fn put(&mut self, x: f32, y: f32, letter: &str, style: Style) {
        let last = x + letter.width().max(1) as f32 - 1.0;
        let window = area_of(self.window);
        if window.contains(x, y) && window.contains(last, y) {
            self.buffer[(x as u16, y as u16)].set_symbol(letter).set_style(style);
        }
    }

    pub fn write(&mut self, area: Area, text: &str, style: Style) {
        centred(area, text).for_each(|(x, y, letter)| self.put(x, y, &letter, style));
    }

    /// Fills an area with one letter, in place of all that it held.
    pub fn cover(&mut self, area: Area, letter: &str, style: Style) {
        let (columns, rows) = covered_characters(self.window, area);
        for at in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            self.buffer[at].reset();
            self.buffer[at].set_symbol(letter).set_style(style);
        }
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

/// The letters of a text that take up room, each with its combining marks.
fn letters(text: &str) -> Vec<String> {
    inline(text).graphemes(true).filter(|it| it.width() > 0).map(String::from).collect()
}

/// Cuts a text to the letters that fit a width.
pub fn fitted(text: &str, width: usize) -> String {
    let mut used = 0;
    let fits = |letter: &String| {
        used += letter.width();
        used <= width
    };
    letters(text).into_iter().take_while(fits).collect()
}

/// Returns the position of each letter when the text is centred in an area.
pub fn centred(area: Area, text: &str) -> impl Iterator<Item = (f32, f32, String)> {
    let letters = letters(text);
    let width: usize = letters.iter().map(|letter| letter.width()).sum();
    let mut next = (area.x + (area.width - width as f32) / 2.0 + 0.01).floor();
    letters.into_iter().map(move |letter| {
        let x = next;
        next += letter.width() as f32;
        (x, area.middle_row(), letter)
    })
}
