//! Helpers for plain text, which remove the characters that are unsafe to print.

use std::fmt::Display;

/// Whether a terminal might treat this character as a command, or reorder the text around it.
pub fn is_unsafe(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Cleans text that must stay on one line, such as a name.
pub fn inline(text: &str) -> String {
    text.replace(['\t', '\n'], " ").replace(is_unsafe, "")
}

/// Cleans text that may have several lines, such as a board.
pub fn block(text: &str) -> String {
    text.lines().map(inline).collect::<Vec<_>>().join("\n")
}

/// Joins the parts that are not empty, one to a line.
pub fn paragraph(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Formats a count with its noun, such as "1 draw" or "2 draws".
pub fn pluralize(count: impl TryInto<u8> + Display + Copy, noun: &str) -> String {
    format!("{count} {noun}{}", if matches!(count.try_into(), Ok(1)) { "" } else { "s" })
}

/// Lines the rows up in columns.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| inline(&cell))).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let pad = |(cell, width): (&String, usize)| {
            cell.clone() + &" ".repeat(width + 2 - cell.chars().count())
        };
        row.iter().zip(widths).map(pad).collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Separates the items with commas, on lines that fit a narrow terminal.
pub fn wrapped(items: &[String]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items.iter().map(|item| inline(item)) {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < 77 => *line += &format!(", {item}"),
            _ => lines.push(item),
        }
    }
    lines.join(",\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_and_bidi_characters_are_dropped() {
        let hostile = "A\u{1b}[2J\u{9b}n\u{202e}n\u{7}\r\nZoë 李\u{2066}";
        assert_eq!(inline(hostile), "A[2Jnn Zoë 李");
        assert_eq!(block(hostile), "A[2Jnn\nZoë 李");
    }
}
