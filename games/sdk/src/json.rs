//! A small JSON writer, so that a game needs no other dependency.

use std::fmt::{self, Write};

/// A JSON object, built a member at a time.
///
/// ```
/// let json = parlor_sdk::Json::new().with("heaps", [3, 4]).with("last", None::<&str>);
/// assert_eq!(json.as_str(), r#"{"heaps":[3,4],"last":null}"#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Json(pub(crate) String);

impl Json {
    /// An empty object.
    pub fn new() -> Self {
        let mut text = String::with_capacity(256);
        text.push_str("{}");
        Self(text)
    }

    /// Adds a member.
    pub fn with(mut self, name: &str, value: impl ToJson) -> Self {
        self.0.pop();
        if self.0.len() > 1 {
            self.0.push(',');
        }
        name.write_json(&mut self.0);
        self.0.push(':');
        value.write_json(&mut self.0);
        self.0.push('}');
        self
    }

    /// The object as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for Json {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A value that can be a member of a [`Json`] object.
pub trait ToJson {
    /// Appends the value to `out`.
    fn write_json(&self, out: &mut String);
}

impl ToJson for Json {
    fn write_json(&self, out: &mut String) {
        out.push_str(&self.0);
    }
}

impl ToJson for str {
    fn write_json(&self, out: &mut String) {
        out.push('"');
        let mut rest = self;
        while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
            out.push_str(&rest[..at]);
            match rest.as_bytes()[at] {
                control @ ..b' ' => _ = write!(out, "\\u{control:04x}"),
                mark => out.extend(['\\', char::from(mark)]),
            }
            rest = &rest[at + 1..];
        }
        out.push_str(rest);
        out.push('"');
    }
}

impl ToJson for String {
    fn write_json(&self, out: &mut String) {
        self.as_str().write_json(out);
    }
}

impl ToJson for bool {
    fn write_json(&self, out: &mut String) {
        out.push_str(if *self { "true" } else { "false" });
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl ToJson for $number {
            fn write_json(&self, out: &mut String) {
                // Most numbers on a board have one digit, and `write!` takes ten times as long.
                match *self {
                    digit @ 0..=9 => out.push(char::from(b'0' + digit as u8)),
                    number => _ = write!(out, "{number}"),
                }
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64);

macro_rules! floats {
    ($($float:ty),*) => {$(
        /// JSON has no infinity or NaN, so they are written as `null`.
        impl ToJson for $float {
            fn write_json(&self, out: &mut String) {
                if self.is_finite() { _ = write!(out, "{self:?}") } else { out.push_str("null") }
            }
        }
    )*};
}
floats!(f32, f64);

impl ToJson for char {
    fn write_json(&self, out: &mut String) {
        self.encode_utf8(&mut [0; 4]).write_json(out);
    }
}

impl<T: ToJson> ToJson for Option<T> {
    fn write_json(&self, out: &mut String) {
        match self {
            Some(value) => value.write_json(out),
            None => out.push_str("null"),
        }
    }
}

impl<T: ToJson> ToJson for [T] {
    fn write_json(&self, out: &mut String) {
        out.push('[');
        for (index, item) in self.iter().enumerate() {
            if index > 0 {
                out.push(',');
            }
            item.write_json(out);
        }
        out.push(']');
    }
}

impl<T: ToJson, const N: usize> ToJson for [T; N] {
    fn write_json(&self, out: &mut String) {
        self.as_slice().write_json(out);
    }
}

impl<T: ToJson> ToJson for Vec<T> {
    fn write_json(&self, out: &mut String) {
        self.as_slice().write_json(out);
    }
}

impl<T: ToJson + ?Sized> ToJson for &T {
    fn write_json(&self, out: &mut String) {
        (**self).write_json(out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_any_size_are_written() {
        let json = Json::new().with("n", [-10, -1, 0, 9, 10, 256]).with("b", [true, false]);
        assert_eq!(json.as_str(), r#"{"n":[-10,-1,0,9,10,256],"b":[true,false]}"#);
    }

    #[test]
    fn floats_are_written_briefly_and_those_that_json_lacks_are_null() {
        let json = Json::new().with("n", [-0.5, 2.0, 1e300, f64::NAN]).with("short", 0.1f32);
        assert_eq!(json.as_str(), r#"{"n":[-0.5,2.0,1e300,null],"short":0.1}"#);
    }

    #[test]
    fn text_is_escaped_and_objects_nest() {
        let json = Json::new().with("a\"", "é\\\n").with("inner", [Json::new()]);
        assert_eq!(json.as_str(), r#"{"a\"":"é\\\u000a","inner":[{}]}"#);
    }
}
