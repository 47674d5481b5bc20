//! The lines above and below the board.

use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Clear;
use unicode_width::UnicodeWidthStr;

use super::{Notice, Part, TableScreen};
use crate::output::text::inline;
use crate::remote::{asked_seat, has_ended};
use crate::screen::wrap::{cut, wrap};

const MOST_MESSAGE_LINES: usize = 4;

impl TableScreen {
    pub(super) fn draw_title(&self, frame: &mut Frame, area: Rect) {
        let state = match (&self.outage, &self.part) {
            (Some(_), _) => Span::from(" connection lost, retrying ").red().reversed().bold(),
            (None, Part::Replaying) => Span::from("replay ").dim(),
            (None, _) if has_ended(&self.session) => Span::from("ended ").dim(),
            (None, Part::Watching) => Span::from("● watching ").green(),
            (None, Part::Playing { .. }) => Span::from("● connected ").green(),
        };
        let title = Span::from(format!(" {}  ", inline(&self.game.title))).bold();
        frame.render_widget(Line::from(vec![title, self.narrator().match_name().into()]), area);
        frame.render_widget(Line::from(state).right_aligned(), area);
    }

    /// A long message grows upwards, over the board.
    pub(super) fn draw_message(&self, frame: &mut Frame, area: Rect) {
        let width = usize::from(area.width) - 2;
        let (text, style) = match (&self.notice, &self.outage) {
            (Some(Notice::Refusal(why)), _) | (None, Some(why)) => {
                (why.clone(), Style::new().red().bold())
            }
            (Some(Notice::News(news)), _) => {
                let both = Some(format!("{news} {}", self.guidance()));
                let text =
                    both.filter(|both| both.width() <= width).unwrap_or_else(|| news.clone());
                (text, Style::new().bold())
            }
            (Some(Notice::Resign { whole_match }), _) => {
                let what = if *whole_match { "the match" } else { "this game" };
                (format!("Resign {what}? Press y if you are sure."), Style::new().red().bold())
            }
            (None, None) if !self.line.is_empty() && self.hint.is_none() => {
                (cut(&self.line.matches(&self.choices()).join(",  "), width), Style::new().dim())
            }
            (None, None) => (cut(&self.guidance(), width), Style::new()),
        };
        let lines = wrap(&text, width).into_iter().take(MOST_MESSAGE_LINES);
        for (y, line) in (0..=area.y).rev().zip(lines.rev()) {
            frame.render_widget(Clear, Rect { y, ..area });
            frame.render_widget(Line::styled(format!(" {line}"), style), Rect { y, ..area });
        }
    }

    fn guidance(&self) -> String {
        let narrator = self.narrator();
        if !self.is_live() {
            let (place, count) = (self.history.place() + 1, self.history.entries().len());
            return format!("Step {} of {count}. {}", place.min(count), narrator.status());
        }
        if let Some(seat) = asked_seat(&self.session, self.seats()) {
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
        if self.seats().is_empty() || self.page.is_some() || !self.is_live() {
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

    /// Each key can also be clicked.
    pub(super) fn draw_keys(&mut self, frame: &mut Frame, area: Rect) {
        self.buttons.clear();
        let mut x = area.x + 1;
        for (code, key, purpose) in self.keys() {
            let line = Line::from(vec![key.bold(), format!(" {purpose}").dim()]);
            let place = Rect { x, width: line.width() as u16, ..area };
            if place.right() <= area.right() {
                frame.render_widget(line, place);
                self.buttons.push((place, code));
                x = place.right() + 2;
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
        if self.page.is_some() {
            vec![(Esc, "Esc", "close"), (Up, "↑", "up"), (Down, "↓", "down"), help, rules]
        } else if self.seats().is_empty() {
            let steps = [
                (Left, "←", "back"),
                (Right, "→", "next"),
                (Home, "Home", "first"),
                (End, "End", "last"),
            ];
            [&[(Char('q'), "q", "leave")], &steps[..], &[rules]].concat()
        } else if !self.is_live() {
            vec![past, (PageDown, "PgDn", "next"), (End, "End", "return to the game")]
        } else if asked_seat(&self.session, self.seats()).is_some() {
            vec![(F(5), "F5", "accept"), (F(6), "F6", "decline"), help, rules, past, leave]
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
        }
    }
}
