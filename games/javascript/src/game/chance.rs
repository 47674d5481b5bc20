//! Plays and tells drawn numbers and shuffles.

use super::moves::{HIDDEN, told};
use super::state::Parsed;
use super::{Game, Turn, Viewer};
use crate::error::{Error, Result, quoted, single_line};
use crate::member::Member;

/// Among more outcomes than this, one is not looked up by its text.
const MAX_NAMED_OUTCOMES: u64 = 256;
/// The ABI's limit, less room for an outcome's number.
const MAX_TEXT_BYTES: usize = 230;

impl Game<'_, '_> {
    pub fn play_chance(&self, state: &Parsed, outcome: u64) -> Result<Vec<u8>> {
        self.count_outcomes(state, outcome)?;
        self.change(state, |copy| self.call(Member::Chance, (copy, outcome as f64)))
    }

    /// How many outcomes there are, if this is one of them.
    fn count_outcomes(&self, state: &Parsed, outcome: u64) -> Result<u64> {
        match *self.turn(state)? {
            Turn::Chance(count) if outcome < count => Ok(count),
            Turn::Chance(count) => {
                Err(Error::Illegal(format!("the outcome must be below {count}")))
            }
            _ => Err(Error::Illegal("no number is to be drawn now".into())),
        }
    }

    /// What the referee is told is logged, so [`Self::read_chance`] must read it back.
    pub fn tell_chance(&self, state: &Parsed, outcome: u64, viewer: Viewer) -> Result<String> {
        let count = self.count_outcomes(state, outcome)?;
        if self.manifest.has_secrets() && viewer != Viewer::Referee {
            return Ok(self.outcome_text(state, outcome, viewer)?.unwrap_or_else(|| HIDDEN.into()));
        }
        if !self.names_outcomes() {
            return Ok(outcome.to_string());
        }
        let name = self.outcome_name(state, outcome)?;
        let is_enough = match self.first_outcome_named(state, count, &name)? {
            Some(first) if first == outcome => true,
            Some(first) => self.play_chance(state, first)? == self.play_chance(state, outcome)?,
            None => false,
        };
        Ok(if is_enough { name } else { format!("{name} (#{outcome})") })
    }

    pub fn read_chance(&self, state: &Parsed, text: &str) -> Result<u64> {
        let (text, count) = (text.trim(), self.count_outcomes(state, 0)?);
        if self.names_outcomes()
            && let Some(outcome) = self.first_outcome_named(state, count, text)?
        {
            return Ok(outcome);
        }
        let numbered = text.strip_suffix(')').and_then(|text| text.rsplit_once("(#"));
        let outcome = numbered.map_or(text, |(_, number)| number).parse().ok();
        outcome
            .filter(|&outcome| outcome < count)
            .ok_or_else(|| Error::Invalid(format!("{} cannot be drawn now", quoted(text))))
    }

    /// Without secrets, the referee must be told what everyone is.
    fn names_outcomes(&self) -> bool {
        self.has(Member::TellChance) && !self.manifest.has_secrets()
    }

    fn outcome_text(&self, state: &Parsed, outcome: u64, to: Viewer) -> Result<Option<String>> {
        let result = self.call(Member::TellChance, (self.frozen(state)?, outcome as f64, to))?;
        Ok(told(result)?.map(|text| single_line(&text, MAX_TEXT_BYTES)))
    }

    fn outcome_name(&self, state: &Parsed, outcome: u64) -> Result<String> {
        let text = self.outcome_text(state, outcome, Viewer::Spectator)?;
        Ok(text.unwrap_or_else(|| outcome.to_string()))
    }

    fn first_outcome_named(&self, state: &Parsed, count: u64, name: &str) -> Result<Option<u64>> {
        for outcome in (0..count).take_while(|_| count <= MAX_NAMED_OUTCOMES) {
            if self.outcome_name(state, outcome)? == name {
                return Ok(Some(outcome));
            }
        }
        Ok(None)
    }

    pub fn play_shuffle(&self, state: &Parsed, order: &[u16]) -> Result<Vec<u8>> {
        let mut sorted = order.to_vec();
        sorted.sort_unstable();
        match *self.turn(state)? {
            Turn::Shuffle(count) if sorted.into_iter().eq(0..count as u16) => {
                self.change(state, |copy| self.call(Member::Chance, (copy, order.to_vec())))
            }
            Turn::Shuffle(count) => {
                Err(Error::Illegal(format!("the order must hold each number below {count} once")))
            }
            _ => Err(Error::Illegal("nothing is to be shuffled now".into())),
        }
    }

    /// Empty for the engine's default.
    pub fn tell_shuffle(&self, state: &Parsed, order: &[u16], viewer: Viewer) -> Result<String> {
        let viewer = if self.manifest.has_secrets() { viewer } else { Viewer::Spectator };
        let result =
            self.call(Member::TellChance, (self.frozen(state)?, order.to_vec(), viewer))?;
        Ok(told(result)?.map(|text| single_line(&text, MAX_TEXT_BYTES)).unwrap_or_default())
    }
}
