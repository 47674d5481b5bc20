//! Draws the bars above and below the board: the title, the message, the typed line and the keys.

use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::{Mode, Notice, SessionScreen};
use crate::output::text::inline;
use crate::play::RematchOffer;
use crate::remote::{allows_hints, has_ended, seat_to_answer};
use crate::screen::wrap::{truncate, wrap};

const MAX_MESSAGE_LINES: usize = 4;

impl SessionScreen {
    pub(super) fn draw_title(&self, frame: &mut Frame, area: Rect) {
        let state = match (&self.connection_error, &self.mode) {
            (Some(_), _) => Span::from(" connection lost, retrying ").red().reversed().bold(),
            (None, Mode::Replaying) => Span::from("replay ").dim(),
            (None, _) if has_ended(&self.session) => Span::from("ended ").dim(),
            (None, _) if self.session.paused => Span::from(" paused ").yellow().reversed().bold(),
            (None, Mode::Watching) => Span::from("● watching ").green(),
            (None, Mode::Playing { .. }) => Span::from("● connected ").green(),
        };
        let title = Span::from(format!(" {}  ", inline(&self.game.title))).bold();
        frame.render_widget(Line::from(vec![title, self.narrator().match_name().into()]), area);
        frame.render_widget(Line::from(state).right_aligned(), area);
    }

    /// Draws the message line. A long message grows upwards, over the board.
    pub(super) fn draw_message(&self, frame: &mut Frame, area: Rect) {
        let width = usize::from(area.width) - 2;
        let (text, style) = match (&self.notice, &self.connection_error) {
            (Some(Notice::Refusal(why)), _) | (None, Some(why)) => {
                (why.clone(), Style::new().red().bold())
            }
            (Some(Notice::Info(info)), _) => {
                let both = Some(format!("{info} {}", self.status_line()));
                let text =
                    both.filter(|both| both.width() <= width).unwrap_or_else(|| info.clone());
                (text, Style::new().bold())
            }
            (Some(Notice::Resign { whole_match }), _) => {
                let what = if *whole_match { "the match" } else { "this game" };
                (format!("Resign {what}? Press y if you are sure."), Style::new().red().bold())
            }
            (None, None) if !self.line.is_empty() && self.hint.is_none() => (
                truncate(&self.line.matches(&self.choices()).join(",  "), width),
                Style::new().dim(),
            ),
            (None, None) => (truncate(&self.status_line(), width), Style::new()),
        };
        let lines = wrap(&text, width).into_iter().take(MAX_MESSAGE_LINES);
        for (y, line) in (0..=area.y).rev().zip(lines.rev()) {
            frame.render_widget(Clear, Rect { y, ..area });
            frame.render_widget(Line::styled(format!(" {line}"), style), Rect { y, ..area });
        }
    }

    fn status_line(&self) -> String {
        let narrator = self.narrator();
        if !self.shows_present() {
            let (position, count) = (self.history.viewed_index() + 1, self.history.entries().len());
            return format!("Step {} of {count}. {}", position.min(count), narrator.status());
        }
        if let RematchOffer::Asked(seats) = &self.rematch_offer {
            return format!("{} Accept or decline?", narrator.rematch_request(seats));
        }
        if let Some(seat) = seat_to_answer(&self.session, self.seats()) {
            return format!(
                "{} {}, accept or decline?",
                narrator.open_offer(),
                narrator.player(seat)
            );
        }
        let Some(scene) = self.picker.as_ref().map(|picker| picker.scene()) else {
            return narrator.status();
        };
        let who = match (self.seats(), self.session.viewer_seat) {
            ([_, _, ..], Some(seat)) => format!("{} to move", narrator.player(seat)),
            _ => "Your turn".into(),
        };
        match (&scene.r#move[..], &scene.prompt[..]) {
            _ if !self.line.is_empty() => format!("{who}. Enter plays the line below."),
            ("", "") => format!("{who}."),
            ("", prompt) => format!("{who}. {prompt}."),
            (whole, _) => format!("{who}. Enter plays {whole}, and Backspace undoes."),
        }
    }

    pub(super) fn draw_line(&self, frame: &mut Frame, area: Rect) {
        if self.seats().is_empty() || self.page.is_some() || !self.shows_present() {
            return;
        }
        let mut typed = inline(self.line.text());
        while typed.width() + 4 > area.width.into() {
            typed.remove(0);
        }
        frame.set_cursor_position((area.x + 3 + typed.width() as u16, area.y));
        let text = match (typed.is_empty(), &self.picker) {
            (true, Some(_)) => Span::from("or type a move").dim(),
            _ => Span::from(typed),
        };
        frame.render_widget(Line::from(vec![" > ".bold(), text]), area);
    }

    /// Draws the list of keys, each of which can also be clicked.
    pub(super) fn draw_keys(&mut self, frame: &mut Frame, area: Rect) {
        self.buttons.clear();
        let mut x = area.x + 1;
        for (code, key, purpose) in self.keys() {
            let line = Line::from(vec![key.bold(), format!(" {purpose}").dim()]);
            let button = Rect { x, width: line.width() as u16, ..area };
            if button.right() <= area.right() {
                frame.render_widget(line, button);
                self.buttons.push((button, code));
                x = button.right() + 2;
            }
        }
    }

    fn keys(&self) -> Vec<(KeyCode, &'static str, &'static str)> {
        use KeyCode::{
            Backspace, Char, Down, End, Enter, Esc, F, Home, Left, Null, PageDown, PageUp, Right,
            Up,
        };
        let (help, rules) = ((F(1), "F1", "help"), (F(2), "F2", "rules"));
        let (hint, past) = ((F(3), "F3", "hint"), (PageUp, "PgUp", "back"));
        let leave = (Null, "Ctrl-C", "leave");
        let has_picks = self.picker.as_ref().is_some_and(|picker| picker.has_picks());
        let answers = [(F(5), "F5", "accept"), (F(6), "F6", "decline")];
        let mut keys = if self.page.is_some() {
            vec![(Esc, "Esc", "close"), (Up, "↑", "up"), (Down, "↓", "down"), help, rules]
        } else if self.seats().is_empty() {
            let steps = [
                (Left, "←", "back"),
                (Right, "→", "next"),
                (Home, "Home", "first"),
                (End, "End", "last"),
            ];
            let rematch = match self.rematch_offer {
                RematchOffer::Impossible => &[][..],
                RematchOffer::Possible => &[(F(4), "F4", "rematch")],
                RematchOffer::Asked(_) => &answers,
            };
            [&[(Char('q'), "q", "leave")], rematch, &steps[..], &[rules]].concat()
        } else if !self.shows_present() {
            vec![past, (PageDown, "PgDn", "next"), (End, "End", "return to the game")]
        } else if seat_to_answer(&self.session, self.seats()).is_some() {
            [&answers[..], &[help, rules, past, leave]].concat()
        } else if has_picks {
            vec![
                (Enter, "Enter", "confirm"),
                (Backspace, "Backspace", "undo"),
                help,
                rules,
                hint,
                leave,
            ]
        } else if self.picker.is_some() {
            vec![
                (Right, "Arrows", "point"),
                (Enter, "Enter", "pick"),
                help,
                rules,
                hint,
                past,
                leave,
            ]
        } else {
            vec![help, rules, past, leave]
        };
        keys.retain(|key| *key != hint || allows_hints(&self.session));
        keys
    }
}
