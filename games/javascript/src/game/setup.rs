//! Begins a game, and passes a note on to a match's next one.

use parlor_abi as abi;
use rquickjs::{IntoJs, Null, Object, Value};

use super::state::{Header, Parsed, Sight};
use super::{Game, seats_in};
use crate::error::{Error, Result, bug, single_line};
use crate::field::Field;
use crate::json::Purpose;
use crate::member::Member;

const MAX_CARRY_BYTES: usize = 256;
pub(super) const MAX_REFUSAL_BYTES: usize = 1000;

pub const MATCH_FORMATS: [(&str, u32); 3] =
    [("bestOf", abi::MATCH_BEST_OF), ("points", abi::MATCH_POINTS), ("games", abi::MATCH_GAMES)];

pub struct Setup {
    pub rules_version: u32,
    pub seats: usize,
    /// In the order of the manifest's.
    pub options: Vec<String>,
    /// Empty for the usual start.
    pub position: String,
    pub series: Option<Match>,
}

pub struct Match {
    pub format: u32,
    pub target: u32,
    pub game_number: u32,
    pub scores: Vec<i32>,
    /// JSON, or empty.
    pub carry: String,
}

impl<'js> Game<'_, 'js> {
    pub fn start(&self, setup: &Setup) -> Result<Vec<u8>> {
        if !setup.position.is_empty() && !self.has(Member::Position) {
            return Err(Error::Invalid("this game cannot start from a position".into()));
        }
        let state = self.call(Member::Start, (self.setup_object(setup)?,))?;
        if let Some(why) = refusal_to_start(&state)? {
            return Err(Error::Invalid(why));
        }
        if !state.value.is_object() {
            return Err(state.wrong("the first state, an object"));
        }
        self.save(Header { seats: setup.seats, sight: Sight::Clear }, &state.value)
    }

    fn setup_object(&self, setup: &Setup) -> Result<Object<'js>> {
        let (ctx, null) = (&self.ctx, Null.into_js(&self.ctx)?);
        let options = Object::new(ctx.clone())?;
        for (spec, text) in self.manifest.options.iter().zip(&setup.options) {
            options.set(&spec.name, spec.value(ctx, text)?)?;
        }
        let object = Object::new(ctx.clone())?;
        object.set("seats", setup.seats)?;
        object.set("options", options)?;
        object.set("rulesVersion", setup.rules_version)?;
        let position = &setup.position[..];
        let position = if position.is_empty() { null.clone() } else { position.into_js(ctx)? };
        object.set("position", position)?;
        object.set("match", setup.series.as_ref().map_or(Ok(null), |it| self.match_object(it))?)?;
        Ok(object)
    }

    fn match_object(&self, series: &Match) -> Result<Value<'js>> {
        let Some((format, _)) = MATCH_FORMATS.iter().find(|(_, code)| *code == series.format)
        else {
            return Err(Error::Invalid("this game does not know that match format".into()));
        };
        let object = Object::new(self.ctx.clone())?;
        object.set("format", *format)?;
        object.set("target", series.target)?;
        object.set("gameNumber", series.game_number)?;
        object.set("scores", series.scores.clone())?;
        let carry = if series.carry.is_empty() { "null" } else { &series.carry };
        object.set("carry", self.ctx.json_parse(carry)?)?;
        Ok(object.into_value())
    }

    pub fn carry(&self, state: &Parsed, winners: u32) -> Result<Vec<u8>> {
        let winners = Vec::from_iter(seats_in(winners));
        let Some(note) = self.call(Member::Carry, (self.frozen(state)?, winners))?.given() else {
            return Ok(Vec::new());
        };
        match self.json_writer(Purpose::State)?.write("the result", &note.value)? {
            json if json.len() <= MAX_CARRY_BYTES => Ok(json.into()),
            _ => bug(format!("the result has over {MAX_CARRY_BYTES} bytes of JSON")),
        }
    }
}

/// The reason, if the result of `start` is a refusal. A state may have a member `refuse` too, as
/// long as that does not read as a reason.
fn refusal_to_start(result: &Field) -> Result<Option<String>> {
    let Some(object) = result.value.as_object() else { return Ok(None) };
    let why: Value = object.get("refuse")?;
    let is_reason = why.is_string() && !result.text_of("refuse")?.is_empty();
    if is_reason || object.len() == 1 { read_refusal(result) } else { Ok(None) }
}

/// The reason, if the result of `play` has `refuse`, and is not the state that it was given.
pub(super) fn refusal<'js>(result: &Field<'_, 'js>, state: &Value<'js>) -> Result<Option<String>> {
    if result.value == *state { Ok(None) } else { read_refusal(result) }
}

fn read_refusal(result: &Field) -> Result<Option<String>> {
    let Some(object) = result.value.as_object() else { return Ok(None) };
    if !object.contains_key("refuse")? {
        return Ok(None);
    }
    let field = result.get("refuse")?;
    let why = single_line(&field.text()?, MAX_REFUSAL_BYTES);
    if why.is_empty() { Err(field.wrong("a reason")) } else { Ok(Some(why)) }
}
