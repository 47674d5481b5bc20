//! Shows a state to a viewer, as JSON, a text board or a position.

use rquickjs::Value;

use super::state::Parsed;
use super::{Game, Viewer};
use crate::error::Result;
use crate::field::Field;
use crate::json::Purpose;
use crate::member::Member;

const MAX_BOARD_BYTES: usize = 64 * 1024 - 1;

impl<'js> Game<'_, 'js> {
    /// All that `board` and `scene` are given, so that they cannot show a secret.
    pub(super) fn view(&self, state: &Parsed, viewer: Viewer) -> Result<Value<'js>> {
        if !self.manifest.has_secrets() {
            return self.frozen(state);
        }
        let view = self.call(Member::View, (self.frozen(state)?, viewer))?;
        if view.value.is_object() { Ok(view.value) } else { Err(view.wrong("an object")) }
    }

    pub fn json(&self, state: &Parsed, viewer: Viewer) -> Result<Vec<u8>> {
        let is_whole = !self.manifest.has_secrets() || viewer == Viewer::Referee;
        // Only an escape can stand for half a character, which other programs refuse.
        let json = if is_whole && !state.json().contains(&b'\\') {
            state.json().to_vec()
        } else {
            let view = if is_whole { self.frozen(state)? } else { self.view(state, viewer)? };
            self.json_writer(Purpose::View)?.write("view", &view)?.to_vec()
        };
        Ok(if json.starts_with(b"{") { json } else { [b"{\"items\":", &json[..], b"}"].concat() })
    }

    pub fn board(&self, state: &Parsed, viewer: Viewer) -> Result<String> {
        let view = self.view(state, viewer)?;
        let text = if self.has(Member::Board) {
            let board = self.call(Member::Board, (view, viewer))?;
            if board.value.is_array() { join_lines(&board)? } else { board.text()? }
        } else {
            // This refuses a view that the default board could not draw, such as a cycle.
            self.json_writer(Purpose::View)?.write("view", &view)?;
            let code = include_str!("../js/board.js");
            let draw = self.helper(&self.instance.values.board, "board", code)?;
            draw.call::<_, rquickjs::String>((view,))?.to_string_lossy()?
        };
        let text = text[..text.floor_char_boundary(MAX_BOARD_BYTES)].trim_end_matches('\n');
        Ok(text.replace(|it: char| it.is_control() && it != '\n', " ") + "\n")
    }

    /// Empty if the game has secrets, since the position holds them all.
    pub fn position(&self, state: &Parsed, viewer: Viewer) -> Result<String> {
        if !self.has(Member::Position) || self.manifest.has_secrets() && viewer != Viewer::Referee {
            return Ok(String::new());
        }
        let position = self.call(Member::Position, (self.frozen(state)?,))?;
        Some(position.text()?)
            .filter(|text| !text.is_empty() && !text.contains(char::is_control))
            .ok_or_else(|| position.wrong("one line of text"))
    }
}

fn join_lines(lines: &Field) -> Result<String> {
    let mut text = String::new();
    lines.items(|line| {
        if text.len() < MAX_BOARD_BYTES {
            text.extend([&line.text()?, "\n"]);
        }
        Ok(())
    })?;
    Ok(text)
}
