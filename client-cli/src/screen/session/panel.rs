//! Draws the side panel: the players with their scores and clocks, any offer or hint, and the
//! history.

use parlor_proto::v1::{SuggestMoveResponse, Verdict};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::SessionScreen;
use super::players::badge;
use crate::play::RematchOffer;
use crate::remote::has_ended;
use crate::screen::capabilities::Capabilities;
use crate::screen::wrap::{truncate, wrap};

const HINTS_SHOWN: usize = 3;

impl SessionScreen {
    pub(super) fn draw_panel(&self, frame: &mut Frame, area: Rect, capabilities: Capabilities) {
        let (width, session) = (usize::from(area.width), self.shown());
        let mut lines = self.player_lines(width, usize::from(area.height) / 2, capabilities);
        let mut section = |title: &str, text: String, style: Style| {
            if !text.is_empty() {
                lines.push(section_heading(title, width));
                lines.extend(wrap(&text, width).into_iter().map(|line| Line::styled(line, style)));
            }
        };
        if has_ended(session) {
            section("Result", self.narrator().status(), Style::new().bold());
        }
        if let RematchOffer::Asked(seats) = &self.rematch_offer {
            section("Offer", self.narrator().rematch_request(seats), Style::new().bold().magenta());
        }
        section("Offer", self.narrator().open_offer(), Style::new().bold().magenta());
        let hint = self.hint.as_ref().filter(|_| self.shows_present());
        section("Hint", hint.map(|hint| hint_text(hint, width)).unwrap_or_default(), Style::new());
        lines.push(section_heading("History", width));
        let room = usize::from(area.height).saturating_sub(lines.len());
        lines.extend(self.history_lines(width, room, capabilities));
        frame.render_widget(Paragraph::new(lines), area);
    }

    /// The latest entries that fit, ending with the one that is being viewed.
    fn history_lines(
        &self,
        width: usize,
        room: usize,
        capabilities: Capabilities,
    ) -> Vec<Line<'static>> {
        let (entries, position) = (self.history.entries(), self.history.viewed_index());
        let mut lines = Vec::new();
        for (index, entry) in entries.iter().enumerate().take(position + 1).rev().take(room) {
            let style = match entry.seat {
                _ if index == position && !self.shows_present() => Style::new().reversed(),
                Some(_) => Style::new(),
                None => Style::new().dim(),
            };
            let badge = entry.seat.map(|seat| badge(&entry.session, seat, capabilities));
            let indent = match &badge {
                Some(badge) => badge.width() + 2,
                None if entry.text.starts_with('(') => 5,
                None => 0,
            };
            let mut parts = wrap(&entry.text, width.saturating_sub(indent));
            // An entry that is too long for the panel shows its start, which says who wrote it.
            if parts.len() > room.max(1) {
                parts.truncate(room.saturating_sub(1));
                parts.push("… F8 shows all".into());
            }
            let parts = parts.into_iter().enumerate();
            lines.extend(parts.rev().map(|(nth, text)| match badge.clone().filter(|_| nth == 0) {
                Some(badge) => {
                    Line::from(vec![" ".into(), badge, " ".into(), Span::styled(text, style)])
                }
                None => Line::from(vec![" ".repeat(indent).into(), Span::styled(text, style)]),
            }));
        }
        lines.into_iter().take(room).rev().collect()
    }
}

fn section_heading(title: &str, width: usize) -> Line<'static> {
    Line::from(format!("─ {title} {}", "─".repeat(width))).dim()
}

fn hint_text(hint: &SuggestMoveResponse, width: usize) -> String {
    let room = width.saturating_sub(6);
    let moves = (hint.alternatives.iter().take(HINTS_SHOWN))
        .map(|ranked| format!("{:room$} {:+.2}\n", truncate(&ranked.r#move, room), ranked.value));
    let verdict = match hint.verdict() {
        Verdict::Won => "The first wins by force.",
        Verdict::Lost => "Every move loses.",
        Verdict::Drawn => "The first draws.",
        Verdict::Unknown => "This is a guess.",
        Verdict::Estimate | Verdict::Unspecified => "",
    };
    String::from_iter(moves) + verdict
}
