//! Words a script's bug for its author, with the file and line.

use rquickjs::{Coerced, Ctx, Value};

use super::{Budget, Source};
use crate::error::{Error, single_line};
use crate::field::describe;

const MAX_MESSAGE_BYTES: usize = 500;

const NO_CLOCK: &str = "A game has no clock or timers: give a phase a length instead";
const NO_IMPORTS: &str =
    "A game is one file that begins with `export default`, and imports nothing";
const NO_OUTSIDE: &str = "A game has no files, network or system";
const FROZEN: &str = "Only play, chance, expire, forfeit, timeOut and sample may change the state, \
                      and a script may keep nothing else between calls";

/// Parts of the interpreter's messages, and what they mean for a game.
const HINTS: &[(&[&str], &str)] = &[
    (&["Date is not", "performance is not", "setTimeout is not", "setInterval is not"], NO_CLOCK),
    (&["could not load module", "require is not", "module is not", "exports is not"], NO_IMPORTS),
    (&["fetch is not", "process is not", "window is not", "document is not"], NO_OUTSIDE),
    (&["crypto is not"], "A game has no randomness: return { chance: n } from turn()"),
    (&["Promise is not", "queueMicrotask is not"], "A game cannot be async"),
    (
        &["WeakRef is not", "FinalizationRegistry is not", "Proxy is not", "Intl is not"],
        "A game does not have it",
    ),
    (
        &["is read-only", "not extensible", "could not delete", "not configurable", "is frozen"],
        FROZEN,
    ),
    (&["Maximum call stack", "stack overflow"], "The recursion is too deep"),
];

/// Where a bug was found.
pub struct Site<'a> {
    pub source: &'a Source,
    /// The member of the game that was called.
    pub function: Option<&'a str>,
    /// For a bug that has no stack trace.
    pub line: Option<usize>,
}

impl Site<'_> {
    /// Turns a bug or an exception into a fault. Other errors stay as they are.
    pub fn locate(&self, ctx: &Ctx, budget: &Budget, error: Error) -> Error {
        let (line, message) = match error {
            Error::Thrown => {
                let thrown = ctx.catch();
                (self.line_in_trace(&thrown), budget.overrun().unwrap_or_else(|| explain(&thrown)))
            }
            Error::Bug(message) => (None, budget.overrun().unwrap_or(message)),
            other => return other,
        };
        self.fault(line, &message)
    }

    pub fn fault(&self, line: Option<usize>, message: &str) -> Error {
        let line = line.or(self.line).unwrap_or(1);
        let function = self.function.map(|name| format!("in {name}(): ")).unwrap_or_default();
        let message = single_line(message, 2 * MAX_MESSAGE_BYTES);
        Error::Fault(format!("{}:{line}: {function}{message}", self.source.name))
    }

    /// A frame reads `at name (file:line:column)`, and the innermost comes first.
    fn line_in_trace(&self, thrown: &Value) -> Option<usize> {
        let trace: String = thrown.as_object()?.get("stack").ok()?;
        let file = format!("{}:", self.source.name);
        trace.split(&file).skip(1).find_map(|rest| {
            rest.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
        })
    }
}

fn explain(thrown: &Value) -> String {
    let text = thrown.is_error().then(|| thrown.get::<Coerced<rquickjs::String>>().ok()).flatten();
    let Some(text) = text.and_then(|text| text.0.to_string_lossy().ok()) else {
        return format!("it threw {}. To refuse, return {{ refuse: reason }}", describe(thrown));
    };
    let text = single_line(&text, MAX_MESSAGE_BYTES);
    match HINTS.iter().find(|(parts, _)| parts.iter().any(|part| text.contains(part))) {
        Some((_, hint)) => format!("{text}. {hint}"),
        None => text,
    }
}
