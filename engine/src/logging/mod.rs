//! Logs go to standard error through `tracing`.

mod call;
mod line;

use std::io::{self, IsTerminal};
use std::str::FromStr;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub(crate) use call::CallContext;
pub use call::note_session;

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
        text.parse().map(Self).map_err(|_| expected)
    }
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
    let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(colour)
        // Reporting a failed write would panic when standard error is what failed.
        .log_internal_errors(false)
        .event_format(format);
    // Below info, libraries log headers and the values in queries, which hold secrets.
    let discreet =
        Targets::new().with_default(LevelFilter::INFO).with_target("parlor", LevelFilter::TRACE);
    let subscriber = tracing_subscriber::registry().with(filter.0.clone()).with(discreet);
    subscriber.with(lines).init();
}
