//! The line that is being typed, and its completion.

const MAX_CHARS: usize = 256;

#[derive(Default)]
pub struct TypedLine {
    text: String,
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
        *self = Self { text: text.into(), completion_prefix: None, replaces_on_typing: true };
    }

    pub fn replace_on_typing(&mut self) {
        self.replaces_on_typing = true;
    }

    pub fn push(&mut self, letter: char) {
        if self.replaces_on_typing {
            self.clear();
        }
        if self.text.chars().count() < MAX_CHARS {
            self.text.push(letter);
        }
        self.completion_prefix = None;
    }

    pub fn pop(&mut self) {
        self.text.pop();
        (self.completion_prefix, self.replaces_on_typing) = (None, false);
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
            let typed = std::mem::replace(&mut self.text, (*choice).into());
            self.completion_prefix.get_or_insert(typed);
            self.replaces_on_typing = false;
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
        "13".chars().for_each(|letter| line.push(letter));
        let tab = |_| {
            line.complete(&choices, 1);
            line.text().to_owned()
        };
        assert_eq!([(); 4].map(tab), ["13/2", "13/7 8/3", "24/18 13/8", "13/2"]);
    }
}
