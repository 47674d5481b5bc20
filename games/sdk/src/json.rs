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
        let mut text = String::with_capacity(128);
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
        for letter in self.chars() {
            match letter {
                '"' | '\\' => out.extend(['\\', letter]),
                '\0'..' ' => _ = write!(out, "\\u{:04x}", u32::from(letter)),
                _ => out.push(letter),
            }
        }
        out.push('"');
    }
}

impl ToJson for String {
    fn write_json(&self, out: &mut String) {
        self.as_str().write_json(out);
    }
}

macro_rules! written_as_displayed {
    ($($plain:ty),*) => {$(
        impl ToJson for $plain {
            fn write_json(&self, out: &mut String) {
                _ = write!(out, "{self}");
            }
        }
    )*};
}
written_as_displayed!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64);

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
    fn text_is_escaped_and_objects_nest() {
        let json = Json::new().with("a\"", "é\\\n").with("inner", [Json::new()]);
        assert_eq!(json.as_str(), r#"{"a\"":"é\\\u000a","inner":[{}]}"#);
    }
}
