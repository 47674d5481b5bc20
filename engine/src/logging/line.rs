//! Writes one event as one line, whatever its text holds.

use std::fmt::{self, Write};
use std::time::SystemTime;

use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

use super::{LogFormat, call};

impl<S, N> FormatEvent<S, N> for LogFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<S, N>, mut out: Writer, event: &Event) -> fmt::Result {
        let time = humantime::format_rfc3339_micros(SystemTime::now()).to_string();
        let level = *event.metadata().level();
        let mut fields = Fields::default();
        event.record(&mut fields);
        for (name, value) in call::fields() {
            fields.0.entry(name).or_insert(value.into());
        }
        match self {
            Self::Text => text(&mut out, &time, level, fields.0)?,
            Self::Json => {
                let mut line = Map::new();
                line.insert("time".into(), time.into());
                line.insert("level".into(), level.as_str().into());
                line.extend(fields.0);
                write!(out, "{}", Value::Object(line))?;
            }
        }
        writeln!(out)
    }
}

fn text(out: &mut Writer, time: &str, level: Level, fields: Map<String, Value>) -> fmt::Result {
    let colour = match level {
        Level::ERROR => "31",
        Level::WARN => "33",
        _ => "2",
    };
    if out.has_ansi_escapes() {
        write!(out, "{time} \x1b[{colour}m{level:>5}\x1b[0m")?;
    } else {
        write!(out, "{time} {level:>5}")?;
    }
    for (name, value) in fields {
        out.write_char(' ')?;
        if name != "message" {
            write!(out, "{name}=")?;
        }
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        for letter in value.chars() {
            if letter.is_control() {
                write!(out, "{}", letter.escape_default())?;
            } else {
                out.write_char(letter)?;
            }
        }
    }
    Ok(())
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Fields {
    fn add(&mut self, field: &Field, value: impl Into<Value>) {
        self.0.insert(field.name().into(), value.into());
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let mut text = String::new();
        _ = write!(text, "{value:?}");
        self.add(field, text);
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.add(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add(field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.add(field, value);
    }
}
