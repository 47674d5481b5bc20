//! Turns a panic into a fault. Its message may hold a secret, so only the host gets it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::{Refusal, Result};

thread_local! {
    /// Where this thread last panicked, which only a hook is told.
    static PLACE: Cell<String> = const { Cell::new(String::new()) };
}

/// Replaces the hook that prints. A plugin has its own standard library, so the host's stays.
pub fn silence() {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}"));
        let _ = PLACE.try_with(|last| last.set(place.unwrap_or_default()));
    }));
}

pub fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let place = PLACE.try_with(Cell::take).unwrap_or_default();
        Err(Refusal::Fault(format!("panicked{place}: {text}")))
    })
}
