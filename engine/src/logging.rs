//! Sets up the log, which goes to standard error with one line for each event.

use std::fmt;
use std::io::{self, IsTerminal};
use std::str::FromStr;

use serde_json::{Map, Value};
use tracing::field::{Empty, Field};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Span, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{self, Writer};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

/// Operators' filters name the engine as one crate, so a target that begins with the first of a pair
/// also stands for one that begins with the second.
const TARGET_ALIASES: [(&str, &str); 3] = [
    ("parlor_engine::hub", "parlor_sessions"),
    ("parlor_engine::plugin", "parlor_plugins"),
    ("parlor_engine::store", "parlor_store"),
];

/// The target of each call's span. No filter turns it off, or other lines would lose its fields.
const CALL_SPAN_TARGET: &str = "parlor_call_span";

/// The trace of a stream, for the spans of the calls that it carries.
#[derive(Clone, Default)]
pub(crate) struct TraceId(pub Option<Box<str>>);

/// The span has the highest level, so that its fields are on every line that is logged. The handler
/// fills in the session.
pub(crate) fn call_span(method: &str, trace_id: Option<&str>) -> Span {
    tracing::error_span!(
        target: CALL_SPAN_TARGET,
        parent: None,
        "call",
        method = %method,
        session = Empty,
        trace_id = trace_id.map(tracing::field::display),
    )
}

/// For a stream of calls about many sessions. A call's own span would cost a twentieth of a move.
pub(crate) fn stream_span(method: &str, trace_id: Option<&str>) -> Span {
    tracing::error_span!(
        target: CALL_SPAN_TARGET,
        parent: None,
        "call",
        method = %method,
        trace_id = trace_id.map(tracing::field::display),
    )
}

#[derive(Clone, Debug)]
pub struct LogFilter(Targets);

impl FromStr for LogFilter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let expected = "expected off, error, warn, info, debug or trace, or a list of TARGET=LEVEL";
        let text = text.replace(' ', "");
        // A bare word would be taken for a target, so a misspelt level would silence the log.
        if text.split(',').any(|part| !part.contains('=') && part.parse::<LevelFilter>().is_err()) {
            return Err(expected);
        }
        let targets: Targets = text.parse().map_err(|_| expected)?;
        let aliased = targets
            .iter()
            .filter_map(|(target, level)| alias_of(target).map(|alias| (alias, level)));
        let targets = targets.clone().with_targets(aliased);
        Ok(Self(targets.with_target(CALL_SPAN_TARGET, LevelFilter::ERROR)))
    }
}

fn alias_of(target: &str) -> Option<String> {
    if target == "parlor_engine" {
        return Some("parlor".into());
    }
    let replace = |(old, new): &(&str, &str)| Some(format!("{new}{}", target.strip_prefix(old)?));
    TARGET_ALIASES.iter().find_map(replace)
}

#[derive(Clone, Copy, Debug)]
pub enum LogFormat {
    Text,
    Json,
}

impl FromStr for LogFormat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            _ => Err("expected text or json"),
        }
    }
}

pub fn start(filter: &LogFilter, format: LogFormat) {
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        // Reporting a failed write would panic when standard error is what failed.
        .log_internal_errors(false);
    let lines = match format {
        LogFormat::Text => lines
            .with_ansi(io::stderr().is_terminal() && wants_colour())
            .compact()
            .fmt_fields(format::debug_fn(write_escaped).delimited(" "))
            .boxed(),
        LogFormat::Json => lines
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .map_event_format(DocumentedFields)
            .boxed(),
    };
    // Below info, libraries log headers and the values in queries, which hold secrets.
    let no_secrets =
        Targets::new().with_default(LevelFilter::INFO).with_target("parlor", LevelFilter::TRACE);
    tracing_subscriber::registry().with(filter.0.clone()).with(no_secrets).with(lines).init();
}

/// By the convention of no-color.org, an empty variable counts as unset.
fn wants_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Escapes control characters, so that no text can forge a line or command the terminal.
fn write_escaped(out: &mut Writer<'_>, field: &Field, value: &dyn fmt::Debug) -> fmt::Result {
    if field.name() != "message" {
        write!(out, "{field}=")?;
    }
    let text = format!("{value:?}");
    if !text.contains(char::is_control) {
        return out.write_str(&text);
    }
    text.chars().try_for_each(|letter| match letter.is_control() {
        true => write!(out, "{}", letter.escape_default()),
        false => out.write_char(letter),
    })
}

/// Gives a JSON formatter's lines the layout that the manual promises: the time is called `time`,
/// and the fields of the call's span are at the top level.
struct DocumentedFields<F>(F);

impl<S, N, F> FormatEvent<S, N> for DocumentedFields<F>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
    F: FormatEvent<S, N>,
{
    fn format_event(
        &self,
        context: &FmtContext<S, N>,
        mut out: Writer,
        event: &Event,
    ) -> fmt::Result {
        let mut json = String::new();
        self.0.format_event(context, Writer::new(&mut json), event)?;
        let mut line: Map<String, Value> = serde_json::from_str(&json).map_err(|_| fmt::Error)?;
        if let Some(time) = line.shift_remove("timestamp") {
            line.shift_insert(0, "time".into(), time);
        }
        if let Some(Value::Object(span)) = line.shift_remove("span") {
            for (field, value) in span.into_iter().filter(|(field, _)| field != "name") {
                line.entry(field).or_insert(value);
            }
        }
        writeln!(out, "{}", Value::Object(line))
    }
}

#[cfg(test)]
mod tests {
    use tracing::Level;

    use super::*;

    #[test]
    fn a_filter_for_the_engine_covers_all_of_its_crates() {
        let LogFilter(targets) =
            "warn, parlor_engine=debug, parlor_engine::store=off".parse().unwrap();
        for target in ["parlor_engine::api", "parlor_sessions::timers", "parlor_plugins"] {
            assert!(targets.would_enable(target, &Level::DEBUG), "{target}");
        }
        assert!(!targets.would_enable("parlor_store::sqlite", &Level::ERROR));
        assert!(!targets.would_enable("h2", &Level::INFO));
    }

    #[test]
    fn a_filter_for_one_module_finds_it_in_its_crate() {
        let LogFilter(targets) = "parlor_engine::store::postgres=debug".parse().unwrap();
        assert!(targets.would_enable("parlor_store::postgres::listener", &Level::DEBUG));
        assert!(!targets.would_enable("parlor_store::sqlite", &Level::ERROR));
    }
}
