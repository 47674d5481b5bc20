//! A long text that covers the board: the help, the rules, or a list of the moves, the
//! players or the history.

use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph};

use crate::screen::wrap::wrap;

pub const KEYS: &str = "\
Click a lit cell, or reach it with the arrows or Tab and press Enter.
  Backspace, right click  undo a pick; Esc undoes them all
  Tab, while typing       complete a move or a word
  Tab, Enter, Esc         reach a field, go on from it, or leave it
  PgUp, PgDn, Home, End   look at earlier boards
  F7, F8                  list the players, or read the whole history
  Shift-arrows, wheel     scroll a large board
  Ctrl-C                  leave, and resume later";

pub const PAGE_STEP: isize = 10;

pub struct Page {
    title: &'static str,
    text: String,
    top: usize,
}

impl Page {
    pub fn new(title: &'static str, text: String) -> Self {
        Self { title, text, top: 0 }
    }

    /// Scrolls the page. Any other key closes it, and then this returns `None`.
    pub fn handle_key(mut self, key: KeyCode) -> Option<Self> {
        self.scroll(match key {
            KeyCode::Up => -1,
            KeyCode::Down => 1,
            KeyCode::PageUp => -PAGE_STEP,
            KeyCode::PageDown | KeyCode::Char(' ') => PAGE_STEP,
            _ => return None,
        });
        Some(self)
    }

    pub fn scroll(&mut self, by: isize) {
        self.top = self.top.saturating_add_signed(by);
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let inner = area.inner(Margin::new(0, 1));
        let lines = wrap(&self.text, inner.width.into());
        let last_top = lines.len().saturating_sub(inner.height.into());
        self.top = self.top.min(last_top);
        let more = if self.top < last_top { " ↓ more " } else { "" };
        let block =
            Block::new().borders(Borders::TOP | Borders::BOTTOM).title(format!(" {} ", self.title));
        let lines: Vec<Line> = lines.into_iter().skip(self.top).map(Line::from).collect();
        let block = block.title_bottom(Line::from(more).right_aligned());
        frame.render_widget(Paragraph::new(lines).block(block), area);
    }
}
