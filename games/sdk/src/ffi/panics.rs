//! Turns a panic into a fault. Its message may hold a secret, so only the host gets it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::{Refusal, Result};

thread_local! {
    /// Where this thread last panicked. Only a panic hook is given the location, so it is saved
    /// here.
    static LOCATION: Cell<String> = const { Cell::new(String::new()) };
}

/// Replaces the panic hook that prints. A plugin has its own copy of the standard library, so the
/// host's hook is not affected.
pub fn silence() {
    panic::set_hook(Box::new(|panic| {
        let location = panic.location().map(|location| format!(" at {location}"));
        let _ = LOCATION.try_with(|last| last.set(location.unwrap_or_default()));
    }));
}

pub fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let location = LOCATION.try_with(Cell::take).unwrap_or_default();
        Err(Refusal::Fault(format!("panicked{location}: {text}")))
    })
}
