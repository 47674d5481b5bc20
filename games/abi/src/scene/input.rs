//! Inputs: the parts of a move that a player types.

use super::Scene;

/// Stands for one input in a template.
pub(super) const BLANK: &str = "{}";

/// A field for a text or a whole number. It has no place on the board: clients show it nearby.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Input {
    pub kind: InputKind,
    /// The least number, or the fewest characters.
    pub min: i32,
    /// The greatest number, or the most characters.
    pub max: i32,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    Text,
    Number,
}

impl Input {
    /// A text of `min` to `max` characters.
    pub fn text(label: impl ToString, min: u16, max: u16) -> Self {
        Self { kind: InputKind::Text, min: min.into(), max: max.into(), label: label.to_string() }
    }

    /// A whole number from `min` to `max`.
    pub fn number(label: impl ToString, min: i32, max: i32) -> Self {
        Self { kind: InputKind::Number, min, max, label: label.to_string() }
    }
}

impl Scene {
    /// The move that these values of the inputs make.
    pub fn filled(&self, values: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let mut values = values.into_iter();
        let mut filled = String::new();
        for part in self.template.split(BLANK) {
            filled.push_str(part);
            filled.extend(values.next().as_ref().map(AsRef::as_ref));
        }
        filled
    }
}
