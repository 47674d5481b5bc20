//! A state's bytes: a header of two ASCII characters, and then the script's JSON.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use parlor_abi::MAX_SEATS;
use rquickjs::{Persistent, Value};

use super::Game;
use super::turn::{Phase, Turn};
use crate::error::{Result, bug};
use crate::field::Field;
use crate::json::Purpose;
use crate::member::Member;

/// The engine asks about the states before and after a move, for several sessions by turns.
const STATES_KEPT: usize = 4;

/// How far bots may look into a state of a game that has secrets, but no `sample`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    /// The usual case: the state is real, or is the script's own sample.
    Clear = b'=' as isize,
    /// It stands in for a sample. Its secrets are real, so no step from it has a known result.
    Blind = b'?' as isize,
    /// It follows a blind state, and counts as a draw.
    Unknown = b'!' as isize,
}

#[derive(Clone, Copy)]
pub struct Header {
    pub seats: usize,
    pub sight: Sight,
}

impl Header {
    fn read(bytes: &[u8]) -> Option<Self> {
        let [seats, sight, ..] = *bytes else { return None };
        let sights = [Sight::Clear, Sight::Blind, Sight::Unknown];
        Some(Self {
            seats: Some(usize::from(seats ^ b'@')).filter(|it| (1..=MAX_SEATS).contains(it))?,
            sight: sights.into_iter().find(|&it| it as u8 == sight)?,
        })
    }

    pub fn with_json(self, json: &[u8]) -> Vec<u8> {
        [&[self.seats as u8 ^ b'@', self.sight as u8], json].concat()
    }
}

/// A frozen state, and the answers that the script has given about it.
pub struct Parsed {
    bytes: Vec<u8>,
    pub(super) header: Header,
    value: Persistent<Value<'static>>,
    pub(super) turn: OnceCell<Turn>,
    pub(super) phase: OnceCell<Phase>,
    /// A seat, and its listed moves.
    pub(super) moves: RefCell<Option<(usize, Rc<[String]>)>>,
}

impl Parsed {
    pub fn json(&self) -> &[u8] {
        &self.bytes[2..]
    }

    pub(super) fn has_json_of(&self, bytes: &[u8]) -> bool {
        bytes[2..] == *self.json()
    }

    /// Whether something inside the state has this JSON.
    fn has_part(&self, json: &[u8]) -> bool {
        let (Ok(whole), Ok(part)) = (str::from_utf8(self.json()), str::from_utf8(json)) else {
            return false;
        };
        whole != part && whole.contains(part)
    }

    pub fn seats(&self) -> usize {
        self.header.seats
    }
}

impl<'js> Game<'_, 'js> {
    pub fn parse(&self, bytes: &[u8]) -> Result<Rc<Parsed>> {
        let mut recent = self.instance.recent.borrow_mut();
        if let Some(index) = recent.iter().position(|state| state.bytes == bytes) {
            recent[..=index].rotate_right(1);
            return Ok(recent[0].clone());
        }
        let Some(header) = Header::read(bytes) else { return bug("the state is not a script's") };
        let freeze = self.restore(&self.instance.values.freeze)?;
        let value: Value = freeze.call((self.ctx.json_parse(&bytes[2..])?,))?;
        let (value, (turn, phase, moves)) =
            (Persistent::save(&self.ctx, value), Default::default());
        let state = Rc::new(Parsed { bytes: bytes.into(), header, value, turn, phase, moves });
        recent.truncate(STATES_KEPT - 1);
        recent.insert(0, state.clone());
        Ok(state)
    }

    pub(super) fn frozen(&self, state: &Parsed) -> Result<Value<'js>> {
        Ok(state.value.clone().restore(&self.ctx)?)
    }

    pub(super) fn save(&self, header: Header, value: &Value<'js>) -> Result<Vec<u8>> {
        Ok(header.with_json(self.json_writer(Purpose::State)?.write("state", value)?))
    }

    /// Lets `call` change a copy of the state, and returns the new bytes.
    pub(super) fn change(
        &self,
        state: &Parsed,
        call: impl FnOnce(Value<'js>) -> Result<Field<'static, 'js>>,
    ) -> Result<Vec<u8>> {
        let copy = self.ctx.json_parse(state.json())?;
        let returned = call(copy.clone())?.value;
        let sight = if state.header.sight == Sight::Clear { Sight::Clear } else { Sight::Unknown };
        let mut writer = self.json_writer(Purpose::State)?;
        let bytes = Header { sight, ..state.header }.with_json(writer.write("state", &copy)?);
        // An arrow function returns what it assigns or removes, so a result alone is no mistake.
        let is_stray = returned != copy
            && (returned.is_error() || writer.is_plain_object(&returned))
            && !writer.has_written(&returned)
            && !writer.write("the result", &returned).is_ok_and(|json| state.has_part(json));
        match is_stray {
            false => Ok(bytes),
            true if has_same_keys(&returned, &copy) => {
                bug("it returned a new state, but must change the state that it is given")
            }
            true if self.instance.last_call.get() == Some(Member::Play) => {
                bug("it returned an object that is not the state. To refuse, return \
                 { refuse: reason }. Otherwise change the state that it is given")
            }
            true => bug("it returned an object, but must change the state that it is given"),
        }
    }

    /// Like [`Self::change`], but returns no bytes if the state stays the same.
    pub(super) fn change_or_leave(
        &self,
        state: &Parsed,
        call: impl FnOnce(Value<'js>) -> Result<Field<'static, 'js>>,
    ) -> Result<Vec<u8>> {
        let bytes = self.change(state, call)?;
        Ok(if state.has_json_of(&bytes) { Vec::new() } else { bytes })
    }
}

fn has_same_keys<'js>(value: &Value<'js>, state: &Value<'js>) -> bool {
    let (Some(value), Some(state)) = (value.as_object(), state.as_object()) else { return false };
    state.keys::<String>().flatten().all(|key| value.contains_key(key).unwrap_or(false))
}

/// The value in a cell, which `compute` fills if it is empty.
pub fn remembered<T>(cell: &OnceCell<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}
