//! Lists, plays and tells a seat's moves.

use std::rc::Rc;

use parlor_abi::MAX_MOVE_CHARS;
use rquickjs::Value;

use super::setup::{MAX_REFUSAL_BYTES, refusal};
use super::state::Parsed;
use super::{Game, Viewer};
use crate::error::{Error, Result, bug, quoted, single_line};
use crate::field::Field;
use crate::member::Member;

/// What a viewer is told of a step, in a game with secrets that does not say.
pub(super) const HIDDEN: &str = "(hidden)";

pub(super) const NO_MOVES: &str =
    "a seat that may move has no moves. If it can do nothing, give it the move \"pass\"";

impl<'js> Game<'_, 'js> {
    /// The moves of a seat that may move, and whether they are only examples.
    pub fn list(&self, state: &Parsed, seat: usize) -> Result<(Vec<String>, bool)> {
        self.expect_mover(state, seat)?;
        let is_free = self.is_free_text(self.frozen(state)?, seat)?;
        let moves = self.listed(state, seat)?;
        if moves.is_empty() && !(is_free && self.has(Member::Propose)) {
            self.instance.last_call.set(Some(Member::Moves));
            return bug(if is_free {
                "free text needs an example, or propose()"
            } else {
                NO_MOVES
            });
        }
        Ok((moves.to_vec(), is_free))
    }

    pub(super) fn listed(&self, state: &Parsed, seat: usize) -> Result<Rc<[String]>> {
        if let Some((_, moves)) = state.moves.borrow().as_ref().filter(|(it, _)| *it == seat) {
            return Ok(moves.clone());
        }
        let moves: Rc<[String]> = if self.has(Member::Moves) {
            self.call(Member::Moves, (self.frozen(state)?, seat))?.items(read_move)?.into()
        } else {
            Rc::default()
        };
        state.moves.replace(Some((seat, moves.clone())));
        Ok(moves)
    }

    pub(super) fn is_free_text(&self, state: Value<'js>, seat: usize) -> Result<bool> {
        let is_free = self.call(Member::FreeText, (state, seat))?.optional(|it| it.flag())?;
        Ok(is_free.unwrap_or(self.manifest.is_always_free_text))
    }

    pub fn play(&self, state: &Parsed, seat: usize, text: &str) -> Result<Vec<u8>> {
        self.play_exactly(state, seat, &self.spelling(state, seat, text)?)
    }

    fn play_exactly(&self, state: &Parsed, seat: usize, text: &str) -> Result<Vec<u8>> {
        let mut is_like_a_refusal = false;
        let next = self.change(state, |copy| {
            let result = self.call(Member::Play, (copy.clone(), seat, text))?;
            is_like_a_refusal = result.value.as_bool() == Some(false)
                || result.value.is_string() && result.text()? != text;
            match refusal(&result, &copy)? {
                Some(why) => Err(Error::Illegal(why)),
                None => Ok(result),
            }
        })?;
        // Otherwise the move that the author meant to refuse would be logged as played.
        if is_like_a_refusal && state.has_json_of(&next) {
            return bug("it returned a string or false. To refuse, return { refuse: reason }");
        }
        Ok(next)
    }

    /// The text that `play` is given for what a player typed.
    fn spelling(&self, state: &Parsed, seat: usize, text: &str) -> Result<String> {
        self.expect_mover(state, seat)?;
        let listed = self.listed(state, seat)?;
        if listed.iter().any(|it| it == text) {
            return Ok(text.into());
        }
        let typed = text.trim();
        let alike =
            only_match(&listed, typed, |it| it.split_whitespace().collect::<Vec<_>>().join(" "))
                .or_else(|| only_match(&listed, typed, loosely));
        if !self.is_free_text(self.frozen(state)?, seat)? {
            return match alike {
                Some(listed) => Ok(listed.clone()),
                None => Err(self.why_not(state, seat, typed)?),
            };
        }
        if typed.is_empty() {
            return Err(Error::Invalid("the move is empty".into()));
        }
        // Free text stays as it was typed, unless only the listed spelling will do.
        match alike.map(|listed| (listed, self.play_exactly(state, seat, typed))) {
            Some((listed, Err(Error::Illegal(_)))) => Ok(listed.clone()),
            Some((_, Err(fault))) => Err(fault),
            _ => Ok(typed.into()),
        }
    }

    fn why_not(&self, state: &Parsed, seat: usize, text: &str) -> Result<Error> {
        let why = self.call(Member::WhyNot, (self.frozen(state)?, seat, text))?;
        let why = told(why)?.unwrap_or_else(|| format!("{} is not a legal move", quoted(text)));
        Ok(Error::Illegal(why))
    }

    pub fn tell_move(&self, state: &Parsed, seat: usize, text: &str, to: Viewer) -> Result<String> {
        let text = self.spelling(state, seat, text)?;
        if !self.manifest.has_secrets() || to == Viewer::Referee || to == Viewer::Seat(seat) {
            return Ok(text);
        }
        let result = self.call(Member::TellMove, (self.frozen(state)?, seat, &text[..], to))?;
        if result.value.is_string() && result.text()? == text {
            return Ok(text);
        }
        Ok(told(result)?.unwrap_or_else(|| HIDDEN.into()))
    }

    /// Empty if there is none.
    pub fn default_move(&self, state: &Parsed, seat: usize) -> Result<String> {
        let result = self.call(Member::DefaultMove, (self.frozen(state)?, seat))?;
        Ok(result.optional(read_move)?.unwrap_or_default())
    }
}

/// Lower case, with one space between words.
fn loosely(text: &str) -> String {
    Vec::from_iter(text.to_lowercase().split_whitespace()).join(" ")
}

fn only_match<'a>(moves: &'a [String], text: &str, key: fn(&str) -> String) -> Option<&'a String> {
    let wanted = key(text);
    let mut found = moves.iter().filter(|listed| key(listed) == wanted);
    found.next().filter(|_| found.next().is_none())
}

pub(super) fn read_move(field: Field) -> Result<String> {
    let text = field.text()?;
    let is_line = text.trim() == text && !text.contains(char::is_control);
    if !is_line || !(1..=MAX_MOVE_CHARS).contains(&text.chars().count()) {
        let expected = format_args!(
            "a move: one line of 1 to {MAX_MOVE_CHARS} characters, with no space at either end"
        );
        return Err(field.wrong(expected));
    }
    Ok(text)
}

/// A line for a player to read, if the script gave one. It may quote a player, so it is made to fit.
pub(super) fn told(result: Field) -> Result<Option<String>> {
    let text = result.optional(|it| Ok(single_line(&it.text()?, MAX_REFUSAL_BYTES)))?;
    Ok(text.filter(|text| !text.is_empty()))
}
