//! The line that is being typed: its editing and its completion.

use ratatui::crossterm::event::KeyCode;
use unicode_width::UnicodeWidthStr;

use crate::output::text::inline;
use crate::screen::wrap::fitting_bytes;

/// More than a move may have, so that the engine refuses a long one and none is sent cut short.
const MAX_CHARS: usize = 4096;

#[derive(Default)]
pub struct TypedLine {
    text: String,
    /// How many bytes of the text come after the cursor.
    after_cursor: usize,
    /// What was typed before Tab began to cycle through its completions.
    completion_prefix: Option<String>,
    /// Whether the next key replaces the text, as it does after a hint or a refused move.
    replaces_on_typing: bool,
}

impl TypedLine {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn set(&mut self, text: &str) {
        *self = Self { text: inline(text), replaces_on_typing: true, ..Self::default() };
    }

    pub fn replace_on_typing(&mut self) {
        self.replaces_on_typing = true;
    }

    /// Types or pastes text at the cursor.
    pub fn insert(&mut self, text: &str) {
        if self.replaces_on_typing {
            self.clear();
        }
        let room = MAX_CHARS.saturating_sub(self.text.chars().count());
        let text = inline(&text.replace("\r\n", " ").replace('\r', " "));
        self.text.insert_str(self.cursor(), &String::from_iter(text.chars().take(room)));
        self.completion_prefix = None;
    }

    /// Handles a key that erases or moves the cursor.
    pub fn edit(&mut self, key: KeyCode) {
        let cursor = self.cursor();
        let before = self.text[..cursor].chars().next_back().map_or(0, char::len_utf8);
        let after = self.text[cursor..].chars().next().map_or(0, char::len_utf8);
        match key {
            KeyCode::Left => self.after_cursor += before,
            KeyCode::Right => self.after_cursor -= after,
            KeyCode::Home => self.after_cursor = self.text.len(),
            KeyCode::End => self.after_cursor = 0,
            KeyCode::Backspace => self.text.replace_range(cursor - before..cursor, ""),
            KeyCode::Delete => {
                self.text.replace_range(cursor..cursor + after, "");
                self.after_cursor -= after;
            }
            _ => {}
        }
        (self.completion_prefix, self.replaces_on_typing) = (None, false);
    }

    /// The text from where it must begin for the cursor to be within `width`, and the cursor's
    /// column.
    pub fn visible(&self, width: usize) -> (&str, usize) {
        let (mut start, cursor) = (0, self.cursor());
        // Some of what follows the cursor stays in view too.
        let width = width - self.text[cursor..].width().min(width / 3);
        loop {
            let before = &self.text[start..cursor];
            match before.width().saturating_sub(width) {
                0 => return (&self.text[start..], before.width()),
                excess => start += fitting_bytes(before, excess),
            }
        }
    }

    fn cursor(&self) -> usize {
        self.text.len() - self.after_cursor
    }

    /// Returns the choices that start with the typed text, followed by those that contain each
    /// typed word.
    pub fn matches<'a>(&self, choices: &[&'a str]) -> Vec<&'a str> {
        let typed =
            self.completion_prefix.as_ref().unwrap_or(&self.text).trim_start().to_lowercase();
        let rank = |choice: &str| {
            let choice = choice.to_lowercase();
            let has = |word: &str| choice.split(' ').any(|part| part.starts_with(word));
            if choice.starts_with(&typed) {
                Some(0)
            } else {
                typed.split_whitespace().all(has).then_some(1)
            }
        };
        let mut found: Vec<_> = choices.iter().filter_map(|&it| Some((rank(it)?, it))).collect();
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, choice)| choice).collect()
    }

    /// Replaces the text with the next match, or the previous one if `by` is negative.
    pub fn complete(&mut self, choices: &[&str], by: isize) {
        let matches = self.matches(choices);
        let position = match matches.iter().position(|choice| *choice == self.text) {
            Some(position) => (position + matches.len()).wrapping_add_signed(by) % matches.len(),
            None => 0,
        };
        if let Some(choice) = matches.get(position) {
            let typed = std::mem::replace(&mut self.text, inline(choice));
            self.completion_prefix.get_or_insert(typed);
            (self.after_cursor, self.replaces_on_typing) = (0, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tab_goes_through_the_moves_that_have_the_typed_words() {
        let choices = ["24/18 13/8", "13/2", "8/3 8/2", "13/7 8/3"];
        let mut line = TypedLine::default();
        line.insert("13");
        let tab = |_| {
            line.complete(&choices, 1);
            line.text().to_owned()
        };
        assert_eq!([(); 4].map(tab), ["13/2", "13/7 8/3", "24/18 13/8", "13/2"]);
    }

    #[test]
    fn text_is_edited_at_the_cursor_which_stays_in_view() {
        let mut line = TypedLine::default();
        line.insert("Zoë\r\n李李\u{1b}");
        assert_eq!(line.visible(3), ("李", 2));
        for key in [KeyCode::Left, KeyCode::Backspace, KeyCode::Home, KeyCode::Delete] {
            line.edit(key);
        }
        line.insert("Chl");
        assert_eq!(line.visible(80), ("Chloë 李", 3));
    }
}
