//! Logs go to standard error through `tracing`.

use std::io::{self, IsTerminal};
use std::str::FromStr;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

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

pub fn start(filter: &LogFilter) {
    let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(colour)
        .with_target(false)
        // Reporting a failed write would panic when standard error is what failed.
        .log_internal_errors(false);
    tracing_subscriber::registry().with(filter.0.clone()).with(lines).init();
}

/// Marks the rest of this call's log lines with its session. Outside a call it does nothing.
pub fn note_session(id: &str) {
    _ = SESSION.try_with(|session| session.replace(id.to_owned()));
}

tokio::task_local! {
    static SESSION: std::cell::RefCell<String>;
}
