//! Prepares the text of a caller's move for the game.

use parlor_core::error::{Reason, Result};
use parlor_core::limits::POSITION_CHARS;
use parlor_core::referee::Table;
use parlor_core::rules::Seat;
use parlor_core::text::clean;

/// Turns each line end and tab into a space, and refuses any other control character.
pub fn one_line(text: String) -> Result<String> {
    let is_break = |letter| matches!(letter, '\t'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    if let Some(letter) = text.chars().find(|&letter| letter.is_control() && !is_break(letter)) {
        let name = if letter == '\0' { "NUL".into() } else { letter.escape_unicode().to_string() };
        let why = format!("the move holds the control character {name}");
        return Err(Reason::UnreadableMove.because(why));
    }
    if !text.contains(is_break) {
        return Ok(text);
    }
    Ok(text.replace("\r\n", " ").replace(is_break, " "))
}

/// Whether the text may be a shuffle's order, which can be longer than any move.
pub fn is_order(text: &str) -> bool {
    text.len() <= POSITION_CHARS && text.bytes().all(|it| matches!(it, b'0'..=b'9' | b' ' | b','))
}

/// Others will read a text move, so it also loses the characters that would hide or reorder it.
/// That happens before the game sees it, so that the game judges just what they will read.
pub(crate) fn for_game(text: String, table: &Table, seat: Seat) -> Result<String> {
    let text = one_line(text)?;
    let has_text_moves =
        table.board.as_ref().is_some_and(|board| board.rules.description().abilities.text_moves);
    if !has_text_moves {
        return Ok(text);
    }
    let cleaned = clean(&text);
    // A move that the game itself wrote must stay playable.
    let listed = table.views.as_ref().and_then(|views| views.moves_of(seat));
    if cleaned == text || listed.is_some_and(|list| list.moves.contains(&text)) {
        return Ok(text);
    }
    if cleaned.is_empty() {
        return Err(Reason::UnreadableMove.because("the move has only invisible characters"));
    }
    Ok(cleaned.into_owned())
}
