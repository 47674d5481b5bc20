//! A game's options, whose values are typed in the script and are text in the ABI.

use rquickjs::{Ctx, IntoJs, Value};

use crate::error::{Error, Result, bug};
use crate::field::Field;

#[derive(Debug)]
pub struct OptionSpec {
    pub name: String,
    pub help: String,
    pub default: String,
    pub kind: OptionKind,
}

#[derive(Debug)]
pub enum OptionKind {
    Boolean,
    Integer { min: i32, max: i32 },
    Choice { choices: Vec<String>, are_numbers: bool },
    Text,
}

impl OptionSpec {
    pub fn read(name: &str, spec: &Field) -> Result<Self> {
        if !spec.value.is_object() {
            return Err(spec.wrong("an object such as { default: 3, min: 1, max: 9 }"));
        }
        spec.only(&["default", "help", "min", "max", "choices"])?;
        let default = spec.get("default")?;
        let are_numbers = default.value.is_number();
        let kind = if let Some(choices) = spec.get("choices")?.given() {
            let choices = choices.items(|choice| read_choice(&choice, are_numbers))?;
            OptionKind::Choice { choices, are_numbers }
        } else if are_numbers {
            OptionKind::Integer { min: spec.get("min")?.int32()?, max: spec.get("max")?.int32()? }
        } else if default.value.is_bool() {
            OptionKind::Boolean
        } else if default.value.is_string() {
            OptionKind::Text
        } else {
            return Err(default.wrong("a boolean, a whole number or a string"));
        };
        let (default, help) = (kind.spell(&default)?, spec.text_of("help")?);
        Ok(Self { name: name.into(), help, default, kind })
    }

    /// The value that the script gets for the engine's text.
    pub fn value<'js>(&self, ctx: &Ctx<'js>, text: &str) -> Result<Value<'js>> {
        let text = if text.is_empty() && !matches!(self.kind, OptionKind::Text) {
            &self.default
        } else {
            text
        };
        Ok(match self.kind {
            OptionKind::Boolean => (text == "true").into_js(ctx)?,
            OptionKind::Integer { .. } | OptionKind::Choice { are_numbers: true, .. } => {
                let unusable = |_| Error::Invalid(format!("option {} is a number", self.name));
                text.parse::<i32>().map_err(unusable)?.into_js(ctx)?
            }
            OptionKind::Choice { .. } | OptionKind::Text => text.into_js(ctx)?,
        })
    }
}

impl OptionKind {
    /// Checks a script's value, and returns it as text.
    pub fn spell(&self, value: &Field) -> Result<String> {
        match self {
            Self::Boolean => Ok(value.flag()?.to_string()),
            Self::Integer { min, max } => {
                Ok(value.integer(i64::from(*min)..=i64::from(*max))?.to_string())
            }
            Self::Choice { choices, .. } if choices.is_empty() => bug("an option has no choices"),
            Self::Choice { choices, are_numbers } => Some(read_choice(value, *are_numbers)?)
                .filter(|choice| choices.contains(choice))
                .ok_or_else(|| value.wrong(format_args!("one of {}", choices.join(", ")))),
            Self::Text => value.text(),
        }
    }
}

fn read_choice(choice: &Field, is_number: bool) -> Result<String> {
    if is_number { Ok(choice.int32()?.to_string()) } else { read_list_word(choice) }
}

/// A name that the ABI lists with commas between.
pub fn read_list_word(word: &Field) -> Result<String> {
    Some(word.text()?)
        .filter(|text| !text.is_empty() && !text.contains(',') && text.trim() == text)
        .ok_or_else(|| word.wrong("a name without commas or spaces around it"))
}
