//! Wraps and truncates text to fit a width.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::output::text::{block, inline};

/// Breaks lines between words where it can. A line that fits keeps its spaces.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for mut rest in block(text).lines() {
        while rest.width() > width.max(2) {
            let end = fitting_bytes(rest, width.max(2));
            let gap = if rest[end..].starts_with(' ') { Some(end) } else { rest[..end].rfind(' ') };
            let (line, later) = rest.split_at(gap.filter(|&gap| gap > 0).unwrap_or(end));
            lines.push(line.trim_end().to_owned());
            rest = later.trim_start();
        }
        lines.push(rest.to_owned());
    }
    lines
}

/// Cuts text to one line of this width, and ends it with an ellipsis if anything was cut.
pub fn truncate(text: &str, width: usize) -> String {
    let text = inline(text);
    if text.width() <= width {
        return text;
    }
    format!("{}…", &text[..fitting_bytes(&text, width.saturating_sub(1))])
}

/// How many bytes of the text fit.
fn fitting_bytes(text: &str, width: usize) -> usize {
    let mut used = 0;
    let overflows = |letter: char| {
        used += letter.width().unwrap_or(0);
        used > width
    };
    let end = text.find(overflows).unwrap_or(text.len());
    end.max(text.chars().next().map_or(0, char::len_utf8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_letters_and_long_words_keep_to_the_width() {
        assert_eq!(wrap("one two three\n\n李李李李", 7), ["one two", "three", "", "李李李", "李"]);
        assert_eq!(truncate("李李李李", 6), "李李…");
    }
}
