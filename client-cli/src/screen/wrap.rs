//! Wraps and truncates text to fit a width.

use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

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

/// How many bytes of the text fit, which is at least its first symbol. The text must have no
/// control characters. It is measured as it is drawn, so that an emoji is neither split nor cut off.
pub fn fitting_bytes(text: &str, width: usize) -> usize {
    let (span, mut used, mut end) = (Span::raw(text), 0, 0);
    for grapheme in span.styled_graphemes(Style::new()) {
        used += grapheme.symbol.width();
        if used > width && end > 0 {
            break;
        }
        end += grapheme.symbol.len();
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_letters_and_long_words_keep_to_the_width() {
        assert_eq!(wrap("one two three\n\n李李李李", 7), ["one two", "three", "", "李李李", "李"]);
        assert_eq!(truncate("李李李李", 6), "李李…");
        let heart = "\u{2764}\u{fe0f}";
        assert_eq!(wrap(&heart.repeat(3), 4), [heart.repeat(2), heart.into()]);
    }
}
