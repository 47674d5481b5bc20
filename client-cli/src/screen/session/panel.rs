//! Draws the side panel: the players with their scores and clocks, any offer or hint, and the
//! history.

use parlor_proto::v1::{Seat, SuggestMoveResponse, Verdict};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthStr;

use super::SessionScreen;
use crate::output::text::inline;
use crate::play::RematchOffer;
use crate::remote::{has_ended, to_move};
use crate::scene::Rgb;
use crate::screen::capabilities::Capabilities;
use crate::screen::wrap::{truncate, wrap};

const HINTS_SHOWN: usize = 3;

impl SessionScreen {
    pub(super) fn draw_panel(&self, frame: &mut Frame, area: Rect, capabilities: Capabilities) {
        let (width, session) = (usize::from(area.width), self.shown());
        let mut lines = Vec::new();
        for (number, seat) in (0..).zip(&session.seats) {
            lines.extend(self.player(number, seat, width, capabilities));
        }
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

    /// Draws a seat's mark on its colour, to match its pieces.
    fn badge(&self, seat: u32, capabilities: Capabilities) -> Span<'static> {
        let scene = self.shown().view.as_ref().and_then(|view| view.scene.as_ref());
        let side = scene.and_then(|scene| scene.sides.iter().find(|side| side.seat == Some(seat)));
        let mark = side.map_or(seat.to_string(), |side| inline(&side.mark));
        match side.map(|side| Rgb::of(side.color)).zip(capabilities.depth) {
            Some((colour, depth)) => {
                let style = Style::new().bg(colour.for_terminal(depth));
                Span::styled(
                    format!(" {mark} "),
                    style.fg(colour.text_colour().for_terminal(depth)).bold(),
                )
            }
            None => Span::from(format!(" {mark} ")).bold(),
        }
    }

    fn player(
        &self,
        number: u32,
        seat: &Seat,
        width: usize,
        capabilities: Capabilities,
    ) -> Vec<Line<'static>> {
        let (session, narrator) = (self.shown(), self.narrator());
        let is_to_move = to_move(session).contains(&number);
        let style = if is_to_move { Style::new().bold() } else { Style::new() };
        let name = truncate(&narrator.player(number), width.saturating_sub(5));
        let pointer = Span::from(if is_to_move { "▸" } else { " " });
        let head =
            [pointer, self.badge(number, capabilities), Span::styled(format!(" {name}"), style)];
        let mut lines = vec![Line::from(Vec::from(head))];

        let score = session.r#match.map(|_| format!("score {}", seat.score));
        let clock = narrator.clock_texts(number, self.shows_present()).map(|faces| match faces {
            (bank, None) => bank,
            (bank, Some(for_move)) => format!("{bank} ({for_move})"),
        });
        if score.is_some() || clock.is_some() {
            let text = Vec::from_iter(score.into_iter().chain(clock)).join("  ");
            let indent = width.saturating_sub(text.width()).min(5);
            lines.push(Line::styled(" ".repeat(indent) + &text, style));
        }
        if self.shows_present() && !has_ended(session) {
            let first_move = narrator.first_move_time(number);
            lines.extend(
                first_move.map(|time| Line::from(format!("     first move {time}")).bold()),
            );
            let is_other_person = seat.bot.is_empty() && !self.seats().contains(&number);
            lines.extend(seat.connected.filter(|_| is_other_person).map(|is_connected| {
                match is_connected {
                    true => Line::from("     connected").green(),
                    false => Line::from("     not connected").red(),
                }
            }));
        }
        lines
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
            let is_indented = entry.seat.is_some() || entry.text.starts_with('(');
            let indent = if is_indented { 5 } else { 0 };
            let parts = wrap(&entry.text, width.saturating_sub(indent)).into_iter().enumerate();
            lines.extend(parts.rev().map(|(nth, text)| match entry.seat.filter(|_| nth == 0) {
                Some(seat) => {
                    let badge = self.badge(seat, capabilities);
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
