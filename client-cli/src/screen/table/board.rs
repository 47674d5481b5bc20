//! The board, or what stands in its place until play begins.

use std::borrow::Cow;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::TableScreen;
use crate::scene::{self, Fit, listed};
use crate::screen::look::Look;
use crate::screen::wrap::wrap;

impl TableScreen {
    pub(super) fn draw_board(&mut self, frame: &mut Frame, window: Rect, look: Look) {
        let Some(view) = &self.shown().view else { return };
        let picker = self.picker.as_ref().filter(|_| self.is_live());
        let scene = match picker {
            Some(picker) => Cow::Borrowed(picker.scene()),
            None => Cow::Owned(scene::idle(
                view.scene.as_deref().cloned().unwrap_or_else(|| listed(view)),
            )),
        };
        let depth = look.depth.filter(|_| view.scene.is_some());
        let fit = if view.scene.is_some() { Fit::largest } else { Fit::actual };
        let (cursor, mut scroll) = (picker.and_then(|picker| picker.cursor()), self.scroll);
        let fit = fit(&scene, window).scrolled(&mut scroll, cursor.filter(|_| self.follows_cursor));
        scene::draw(&scene, &fit, cursor.map_or("", |cell| &cell.id), depth, frame.buffer_mut());
        point_past_the_edges(frame, &fit);
        (self.fit, self.scroll) = (fit, scroll);
    }

    /// The invite begins at the left edge and fills each line, so that it can be copied.
    pub(super) fn draw_lobby(&self, frame: &mut Frame, area: Rect) {
        let narrator = self.narrator();
        let mut text = format!("\n{}\n\n", narrator.status());
        for (number, seat) in (0..).zip(&self.shown().seats) {
            text += &format!(
                "  {}{}\n",
                narrator.player(number),
                if seat.open { ": open" } else { "" }
            );
        }
        if let Some(invite) = self.invite() {
            text += &format!(
                "\nTo join you, a friend runs `parlor join` with this invite:\n\n{invite}\n"
            );
            if invite.server.is_local() {
                text += "\nOn another machine, they add --server with this one's address.";
            }
        }
        let lines = wrap(&text, area.width.into()).into_iter().map(Line::from);
        frame.render_widget(Paragraph::new(Vec::from_iter(lines)), area);
    }
}

fn point_past_the_edges(frame: &mut Frame, fit: &Fit) {
    let (window, whole) = (fit.window, fit.whole());
    let (middle, centre) = (window.y + window.height / 2, window.x + window.width / 2);
    for (is_hidden, x, y, arrow) in [
        (whole.x < window.x.into(), window.x, middle, "←"),
        (whole.right() > window.right().into(), window.right().saturating_sub(1), middle, "→"),
        (whole.y < window.y.into(), centre, window.y, "↑"),
        (whole.bottom() > window.bottom().into(), centre, window.bottom().saturating_sub(1), "↓"),
    ] {
        if is_hidden {
            frame.buffer_mut()[(x, y)].reset();
            frame.render_widget(Span::from(arrow).reversed(), Rect::new(x, y, 1, 1));
        }
    }
}
