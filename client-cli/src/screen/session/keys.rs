//! Draws the bottom bar, which lists the keys that are of use now.

use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::SessionScreen;
use crate::play::RematchOffer;
use crate::remote::{allows_hints, seat_to_answer, takes_free_text};

impl SessionScreen {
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
            Tab, Up,
        };
        let (help, rules) = ((F(1), "F1", "help"), (F(2), "F2", "rules"));
        let (hint, past) = ((F(3), "F3", "hint"), (PageUp, "PgUp", "back"));
        let (players, history) = ((F(7), "F7", "players"), (F(8), "F8", "history"));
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
        } else if self.is_filling_fields() {
            vec![
                (Enter, "Enter", "go on"),
                (Esc, "Esc", "type a command"),
                help,
                rules,
                hint,
                leave,
            ]
        } else if self.can_reach_fields() {
            vec![
                (Tab, "Tab", "fill in"),
                (Enter, "Enter", "pick"),
                help,
                rules,
                hint,
                history,
                leave,
            ]
        } else if takes_free_text(&self.session) && !has_picks {
            vec![(Enter, "Enter", "send"), help, rules, hint, players, history, leave]
        } else if has_picks {
            vec![
                (Enter, "Enter", "confirm"),
                (Backspace, "Backspace", "undo"),
                help,
                rules,
                hint,
                leave,
            ]
        } else if self.picker.is_some() && self.is_crowded() {
            vec![(Enter, "Enter", "pick"), help, rules, hint, players, history, leave]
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
        } else if self.is_crowded() || self.has_had_free_text {
            vec![help, rules, players, history, past, leave]
        } else {
            vec![help, rules, past, leave]
        };
        keys.retain(|key| *key != hint || allows_hints(&self.session));
        keys
    }
}
