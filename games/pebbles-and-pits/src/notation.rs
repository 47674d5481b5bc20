//! Reads pits and moves as people type them.

use parlor_sdk::{Refusal, Result};

use crate::moves::Move;
use crate::pit::{Pit, PitSet};

pub fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}

pub fn is_dash(letter: char) -> bool {
    matches!(letter, '-' | '–' | '—' | '−')
}

/// The items of a list, which blanks, commas or semicolons divide.
pub fn items(text: &str) -> impl Iterator<Item = &str> {
    let is_divider = |letter| is_blank(letter) || matches!(letter, ',' | ';');
    text.split(is_divider).filter(|item| !item.is_empty())
}

/// Quotes a user's text, shortened and escaped, for a message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(16) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

pub fn parse_pit(name: &str) -> Result<Pit> {
    let pit = match name.as_bytes() {
        [row, b'0'..=b'9', ..] if row.is_ascii_alphabetic() => (name[1..].parse().ok())
            .and_then(|number| Pit::at(row.to_ascii_lowercase() - b'a' + 1, number)),
        _ => None,
    };
    pit.ok_or_else(|| Refusal::invalid(format!("{} is not the name of a pit", quote(name))))
}

pub fn parse_pit_list(text: &str) -> Result<PitSet> {
    match items(text).collect::<Vec<_>>()[..] {
        [word] if word == "-" || word.eq_ignore_ascii_case("none") => Ok(PitSet::default()),
        ref names => names.iter().copied().map(parse_pit).collect(),
    }
}

/// Parses a move. Besides the usual forms, it accepts `A1 B2`, `a1b2`, `a1>b2`, `a1 to b2`, `place
/// a1`, `x d5` and `exchange d5`.
pub fn parse_move(text: &str) -> Result<Move> {
    let text = text.to_ascii_lowercase();
    let text = text.trim_matches(is_blank);
    let after = |words: &[&str]| words.iter().find_map(|word| text.strip_prefix(word));
    let (exchanged, placed) = (after(&["x", "×", "exchange"]), after(&["place"]));
    let names = pit_names(exchanged.or(placed).unwrap_or(text));
    match (text, names.as_deref()) {
        ("remove", _) => Ok(Move::Remove),
        ("pass", _) => Ok(Move::Pass),
        (_, Some([pit])) if exchanged.is_some() => parse_pit(pit).map(Move::Exchange),
        (_, Some([pit])) => parse_pit(pit).map(Move::Place),
        (_, Some([from, to])) if exchanged.or(placed).is_none() => {
            Ok(Move::Step(parse_pit(from)?, parse_pit(to)?))
        }
        _ => Err(Refusal::invalid(
            "a move is a placement (a1), a step (a1-b2), an exchange (xd5), remove or pass",
        )),
    }
}

/// Splits text into one pit name, or two with an optional separator between them.
fn pit_names(text: &str) -> Option<Vec<&str>> {
    let (first, rest) = split_name(text.trim_start_matches(is_blank))?;
    if rest.is_empty() {
        return Some(vec![first]);
    }
    let is_link = |letter| is_blank(letter) || is_dash(letter) || ">→,".contains(letter);
    let rest = rest.trim_start_matches(is_link);
    let (second, rest) = split_name(rest.strip_prefix("to").unwrap_or(rest).trim_start())?;
    rest.is_empty().then(|| vec![first, second])
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let number = text.strip_prefix(|row: char| row.is_ascii_lowercase())?;
    let digits = number.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| text.split_at(1 + digits))
}
