//! Writes a script's value as JSON, and refuses what `JSON.stringify` would silently change.

use std::collections::HashSet;
use std::io::Write;

use rquickjs::{Array, Atom, Function, Object, Value};

use crate::error::{Error, Result, bug, quoted};
use crate::field::describe;

/// The ABI's limit for a state or a view, less room for a state's header.
const MAX_BYTES: usize = 64 * 1024 - 16;
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The JSON must parse back to the same value.
    State,
    /// It is only shown, so `undefined` may be left out, and half a character is replaced.
    View,
}

pub struct Writer<'js> {
    purpose: Purpose,
    object_prototype: Object<'js>,
    out: Vec<u8>,
    ancestors: Vec<Object<'js>>,
    /// Every object and array, as often as it was met.
    containers: Vec<Value<'js>>,
}

/// What is wrong, and the way to it from the inside out.
enum Failure {
    At(Vec<String>, String),
    Other(Error),
}

impl Failure {
    fn inside(mut self, step: impl FnOnce() -> String) -> Self {
        if let Self::At(path, _) = &mut self {
            path.push(step());
        }
        self
    }
}

impl From<rquickjs::Error> for Failure {
    fn from(error: rquickjs::Error) -> Self {
        Self::Other(error.into())
    }
}

type Written = std::result::Result<(), Failure>;

fn not_json(what: impl AsRef<str>) -> Written {
    Err(Failure::At(Vec::new(), format!("{}, which JSON cannot hold", what.as_ref())))
}

impl<'js> Writer<'js> {
    pub fn new(purpose: Purpose, object_prototype: Object<'js>) -> Self {
        let (ancestors, containers) = (Vec::new(), Vec::new());
        Self { purpose, object_prototype, out: Vec::with_capacity(256), ancestors, containers }
    }

    /// `name` is what an error calls the value.
    pub fn write(&mut self, name: &str, value: &Value<'js>) -> Result<&[u8]> {
        self.out.clear();
        self.containers.clear();
        match self.value(value) {
            Ok(()) => Ok(&self.out),
            Err(Failure::At(path, what)) => {
                let path: String = path.into_iter().rev().take(12).collect();
                bug(format!("{name}{path} {what}"))
            }
            Err(Failure::Other(error)) => Err(error),
        }
    }

    /// Whether the value last written behaves as its parsed JSON would: no part of it is frozen, or
    /// is in two places.
    pub fn is_like_a_copy(&self, is_extensible: &Function<'js>) -> Result<bool> {
        let mut seen = HashSet::with_capacity(self.containers.len());
        for container in &self.containers {
            if !seen.insert(container) || !is_extensible.call((container.clone(),))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether an object or array is a part of the value last written.
    pub fn has_written(&self, container: &Value<'js>) -> bool {
        self.containers.contains(container)
    }

    pub fn is_plain_object(&self, value: &Value<'js>) -> bool {
        let is_plain = |object: &Object<'js>| {
            object.get_prototype().is_none_or(|it| it == self.object_prototype)
        };
        value.as_object().is_some_and(is_plain)
    }

    fn value(&mut self, value: &Value<'js>) -> Written {
        if let Some(number) = value.as_number().filter(|number| number.is_finite()) {
            let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
            _ = if is_whole {
                write!(self.out, "{}", number as i64)
            } else {
                write!(self.out, "{number:?}")
            };
        } else if let Some(text) = value.as_string() {
            self.string(text.clone())?;
        } else if let Some(flag) = value.as_bool() {
            self.out.extend_from_slice(if flag { b"true" } else { b"false" });
        } else if value.is_null() || value.is_undefined() && self.purpose == Purpose::View {
            self.out.extend_from_slice(b"null");
        } else if let Some(object) = value.as_object() {
            self.container(object)?;
        } else {
            return not_json(format!("is {}", describe(value)));
        }
        if self.out.len() > MAX_BYTES {
            return Err(Failure::At(Vec::new(), "takes the JSON over its limit of 64 KiB".into()));
        }
        Ok(())
    }

    fn container(&mut self, object: &Object<'js>) -> Written {
        if self.ancestors.contains(object) {
            return not_json("refers back to what holds it, in a cycle");
        }
        if self.ancestors.len() == MAX_DEPTH {
            return Err(Failure::At(Vec::new(), format!("is nested over {MAX_DEPTH} deep")));
        }
        self.ancestors.push(object.clone());
        self.containers.push(object.as_value().clone());
        match object.as_value().as_array() {
            Some(array) => self.array(array)?,
            None if self.is_plain_object(object) => {
                self.object(object)?;
            }
            None => return not_json(format!("is {}", describe(object))),
        }
        self.ancestors.pop();
        Ok(())
    }

    fn array(&mut self, array: &Array<'js>) -> Written {
        self.out.push(b'[');
        let count = array.len();
        for index in 0..count {
            self.value(&array.get(index)?).map_err(|it| it.inside(|| format!("[{index}]")))?;
            self.out.push(b',');
        }
        self.close(b']');
        if self.purpose == Purpose::State {
            // Such as `cells[-1] = 1`, which JSON would drop.
            let mut keys = array.as_object().keys::<Atom>();
            if let Some(key) = (keys.len() > count).then(|| keys.next_back()).flatten() {
                let key = quoted(&key?.to_string_lossy()?);
                return not_json(format!("is an array with a member {key}"));
            }
        }
        Ok(())
    }

    fn object(&mut self, object: &Object<'js>) -> Written {
        self.out.push(b'{');
        for member in object.props::<Atom, Value>() {
            let (key, value) = member?;
            if value.is_undefined() && self.purpose == Purpose::View {
                continue;
            }
            self.string(key.to_js_string()?)?;
            self.out.push(b':');
            let step = || format!(".{}", key.to_string_lossy().unwrap_or_default());
            self.value(&value).map_err(|failure| failure.inside(step))?;
            self.out.push(b',');
        }
        self.close(b'}');
        Ok(())
    }

    fn close(&mut self, bracket: u8) {
        self.out.pop_if(|last| *last == b',');
        self.out.push(bracket);
    }

    fn string(&mut self, text: rquickjs::String<'js>) -> Written {
        let text = text.to_cstring()?;
        // The caller refuses the whole if this cuts anything off.
        let mut rest = &text.as_bytes()[..text.len().min(MAX_BYTES)];
        self.out.push(b'"');
        loop {
            let (unit, size) = match *rest {
                [] => break,
                [byte @ (b'"' | b'\\'), ..] => {
                    self.out.extend([b'\\', byte]);
                    (None, 1)
                }
                [control @ (..0x20 | 0x7f), ..] => (Some(u16::from(control)), 1),
                [0xc2, control @ ..0xa0, ..] => (Some(u16::from(control)), 2),
                // Half of a surrogate pair, as `text[0]` can be.
                [0xed, 0xa0..=0xbf, _, ..] if self.purpose == Purpose::View => (Some(0xfffd), 3),
                [0xed, high @ 0xa0..=0xbf, low, ..] => {
                    (Some(0xd000 | u16::from(high & 0x3f) << 6 | u16::from(low & 0x3f)), 3)
                }
                [byte, ..] => {
                    self.out.push(byte);
                    (None, 1)
                }
            };
            if let Some(unit) = unit {
                _ = write!(self.out, "\\u{unit:04x}");
            }
            rest = &rest[size..];
        }
        self.out.push(b'"');
        Ok(())
    }
}
