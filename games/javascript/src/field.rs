//! Reads a value that a script gave, and names the part of it that is wrong.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use rquickjs::{Array, Object, Value};

use crate::error::{Error, Result, bug, quoted};

/// Bounds the work and memory that a list can cost outside the interpreter.
const MAX_ITEMS: usize = 100_000;
const MAX_TEXT_BYTES: usize = 256 * 1024;

pub struct Field<'a, 'js> {
    pub value: Value<'js>,
    path: Path<'a>,
}

#[derive(Clone, Copy)]
enum Path<'a> {
    Root(&'a str),
    Member(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Display for Path<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Root(name) => write!(out, "{name}"),
            Self::Member(Self::Root(_), name) => write!(out, "{name}"),
            Self::Member(parent, name) => write!(out, "{parent}.{name}"),
            Self::Index(parent, index) => write!(out, "{parent}[{index}]"),
        }
    }
}

impl<'a, 'js> Field<'a, 'js> {
    pub fn new(name: &'a str, value: Value<'js>) -> Self {
        Self { value, path: Path::Root(name) }
    }

    pub fn wrong(&self, expected: impl Display) -> Error {
        Error::Bug(format!("{} must be {expected}, but is {}", self.path, describe(&self.value)))
    }

    /// `None` for `undefined` and `null`.
    pub fn given(self) -> Option<Self> {
        Some(self).filter(|field| !field.value.is_undefined() && !field.value.is_null())
    }

    /// Reads the value if there is one.
    pub fn optional<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.given().map(read).transpose()
    }

    fn object(&self) -> Result<&Object<'js>> {
        let value = &self.value;
        let is_other = value.is_array() || value.is_function() || value.is_promise();
        value.as_object().filter(|_| !is_other).ok_or_else(|| self.wrong("an object"))
    }

    pub fn keys(&self) -> Result<Vec<String>> {
        Ok(self.object()?.keys().take(MAX_ITEMS).collect::<rquickjs::Result<_>>()?)
    }

    /// Refuses an object that has any other member.
    pub fn only(&self, names: &[&str]) -> Result<()> {
        let keys = self.keys()?;
        let Some(key) = keys.iter().find(|key| !names.contains(&key.as_str())) else {
            return Ok(());
        };
        let advice = match closest(key, names) {
            Some(name) => format!("Did you mean {name}?"),
            None => format!("It may have {}", names.join(", ")),
        };
        bug(format!("{} has an unknown member {}. {advice}", self.path, quoted(key)))
    }

    pub fn get<'b>(&'b self, name: &'b str) -> Result<Field<'b, 'js>> {
        Ok(Field { value: self.object()?.get(name)?, path: Path::Member(&self.path, name) })
    }

    /// A text member, or `""` if it is left out.
    pub fn text_of(&self, name: &str) -> Result<String> {
        Ok(self.get(name)?.optional(|field| field.text())?.unwrap_or_default())
    }

    /// A boolean member, or `false` if it is left out.
    pub fn flag_of(&self, name: &str) -> Result<bool> {
        Ok(self.get(name)?.optional(|field| field.flag())?.unwrap_or_default())
    }

    /// A list member, or none if it is left out.
    pub fn items_of<T>(
        &self,
        name: &str,
        read: impl FnMut(Field<'_, 'js>) -> Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.get(name)?.optional(|field| field.items(read))?.unwrap_or_default())
    }

    pub fn array(&self) -> Result<&Array<'js>> {
        self.value.as_array().ok_or_else(|| self.wrong("an array"))
    }

    pub fn item(&self, index: usize) -> Result<Field<'_, 'js>> {
        Ok(Field { value: self.array()?.get(index)?, path: Path::Index(&self.path, index) })
    }

    pub fn items<T>(&self, mut read: impl FnMut(Field<'_, 'js>) -> Result<T>) -> Result<Vec<T>> {
        match self.array()?.len() {
            count @ ..=MAX_ITEMS => (0..count).map(|index| read(self.item(index)?)).collect(),
            _ => Err(self.wrong(format_args!("an array of at most {MAX_ITEMS}"))),
        }
    }

    /// Like [`Self::items`], for an array with one item for each seat.
    pub fn by_seat<T>(
        &self,
        seats: usize,
        read: impl FnMut(Field<'_, 'js>) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.array()?.len() != seats {
            return Err(self.wrong(format_args!("an array of {seats}, one for each seat")));
        }
        self.items(read)
    }

    pub fn text(&self) -> Result<String> {
        let text = self.value.as_string().ok_or_else(|| self.wrong("a string"))?;
        Some(text.to_string_lossy()?)
            .filter(|text| text.len() <= MAX_TEXT_BYTES)
            .ok_or_else(|| self.wrong(format_args!("a string of at most {MAX_TEXT_BYTES} bytes")))
    }

    pub fn flag(&self) -> Result<bool> {
        self.value.as_bool().ok_or_else(|| self.wrong("true or false"))
    }

    pub fn number(&self) -> Result<f64> {
        let number = self.value.as_number().filter(|number| number.is_finite());
        number.ok_or_else(|| self.wrong("a number"))
    }

    pub fn integer(&self, range: RangeInclusive<i64>) -> Result<i64> {
        let whole = self.value.as_number().filter(|number| number.fract() == 0.0);
        whole.map(|number| number as i64).filter(|number| range.contains(number)).ok_or_else(|| {
            self.wrong(format_args!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn int32(&self) -> Result<i32> {
        Ok(self.integer(i32::MIN.into()..=i32::MAX.into())? as i32)
    }

    pub fn seat(&self, seats: usize) -> Result<usize> {
        let seat = self.integer(0..=seats as i64 - 1).map(|seat| seat as usize);
        seat.map_err(|_| self.wrong(format_args!("a seat from 0 to {}", seats - 1)))
    }

    /// An array of seats, as the ABI's set of bits.
    pub fn seats(&self, seats: usize) -> Result<u32> {
        Ok(self.items(|item| item.seat(seats))?.iter().fold(0, |set, seat| set | 1 << seat))
    }

    pub fn one_of<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text().unwrap_or_default();
        let found = choices.iter().find(|(name, _)| *name == text);
        found.map(|(_, value)| *value).ok_or_else(|| {
            let names = Vec::from_iter(choices.iter().map(|(name, _)| quoted(name)));
            self.wrong(format_args!("one of {}", names.join(", ")))
        })
    }
}

fn closest<'a>(key: &str, names: &[&'a str]) -> Option<&'a str> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let distance = |name: &&str| strsim::osa_distance(&plain(key), &plain(name));
    names.iter().copied().min_by_key(distance).filter(|name| distance(name) <= 2)
}

/// Says what a value is, in a few words.
pub fn describe(value: &Value) -> String {
    if let Some(text) = value.as_string() {
        return quoted(&text.to_string_lossy().unwrap_or_default());
    }
    if let Some(number) = value.as_number() {
        return number.to_string().replace("inf", "Infinity");
    }
    if let Some(array) = value.as_array() {
        return format!("an array of {}", array.len());
    }
    match value.as_bool() {
        Some(flag) => flag.to_string(),
        None if value.is_undefined() => "undefined".into(),
        None if value.is_null() => "null".into(),
        None if value.is_function() => "a function".into(),
        None if value.is_big_int() => "a BigInt".into(),
        None if value.is_symbol() => "a symbol".into(),
        None if value.is_promise() => "a promise (a game cannot be async)".into(),
        None => match value.as_object().and_then(class_name) {
            Some(name) => format!("an instance of {name}"),
            None => "an object".into(),
        },
    }
}

fn class_name(object: &Object) -> Option<String> {
    let class: Object = object.get_prototype()?.get("constructor").ok()?;
    class.get("name").ok().filter(|name| name != "Object")
}
