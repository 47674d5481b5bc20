//! Checks a caller's options against a game's specs, so that no game has to.

use std::collections::BTreeMap;

use super::{Description, OptionKind, OptionSpec};
use crate::error::{Quoted, suggest};

pub type Options = BTreeMap<String, String>;

impl Description {
    /// Normalises the given values, and fills in the defaults. A session stores the result, so that
    /// a later change to a default cannot affect it.
    pub fn resolve_options(&self, given: &Options) -> Result<Options, String> {
        let mut resolved = Options::new();
        for (name, value) in given {
            let spec = self.option(name)?;
            let value = spec.read(value)?;
            if resolved
                .insert(spec.name.clone(), value.clone())
                .is_some_and(|earlier| earlier != value)
            {
                return Err(format!("option {} is given twice, with two values", spec.name));
            }
        }
        for spec in &self.options {
            let value = resolved.entry(spec.name.clone()).or_default();
            if value.is_empty() {
                value.clone_from(&spec.default);
            }
        }
        resolved.retain(|_, value| !value.is_empty());
        Ok(resolved)
    }

    fn option(&self, typed: &str) -> Result<&OptionSpec, String> {
        let name = typed.trim().to_lowercase().replace(['-', ' '], "_");
        self.options.iter().find(|spec| spec.name == name).ok_or_else(|| {
            let suggestion = suggest(&name, self.options.iter().map(|spec| spec.name.as_str()));
            format!("{} has no option {}; {suggestion}", self.id, Quoted(typed))
        })
    }
}

impl OptionSpec {
    /// Checks and normalises a value. An empty value stays empty, and means the default.
    pub fn read(&self, typed: &str) -> Result<String, String> {
        let value = typed.trim();
        let refuse = |wanted: String| {
            format!("option {} must be {wanted}, not {}", self.name, Quoted(typed))
        };
        match &self.kind {
            _ if value.is_empty() => Ok(String::new()),
            OptionKind::Boolean => match value.to_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Ok("true".into()),
                "false" | "no" | "off" | "0" => Ok("false".into()),
                _ => Err(refuse("true or false".into())),
            },
            OptionKind::Integer(range) => match value.parse::<i32>() {
                Ok(number) if range.contains(&number) => Ok(number.to_string()),
                _ => {
                    Err(refuse(format!("a whole number from {} to {}", range.start(), range.end())))
                }
            },
            OptionKind::Choice(choices) => (choices.iter())
                .find(|choice| choice.eq_ignore_ascii_case(value))
                .cloned()
                .ok_or_else(|| refuse(format!("one of {}", choices.join(", ")))),
            OptionKind::Text if value.contains(char::is_control) => {
                Err(refuse("one line of plain text".into()))
            }
            OptionKind::Text => Ok(value.into()),
        }
    }
}
