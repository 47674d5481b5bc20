//! Writes what a script logs to standard error, within limits.

use std::io::{Write, stderr};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Budget;

pub const MAX_BYTES_PER_CALL: usize = 8 * 1024;
const MAX_BYTES_PER_PROCESS: usize = 1024 * 1024;

static WRITTEN: AtomicUsize = AtomicUsize::new(0);

pub fn is_open(budget: &Budget) -> bool {
    budget.log_bytes.get() > 0 && WRITTEN.load(Ordering::Relaxed) < MAX_BYTES_PER_PROCESS
}

pub fn write(budget: &Budget, text: &str) {
    let room = budget.log_bytes.get();
    // A player's text must not drive the author's terminal.
    let is_unsafe = |character: char| character.is_control() && character != '\n';
    let mut line = text[..text.floor_char_boundary(room)].replace(is_unsafe, " ") + "\n";
    budget.log_bytes.set(room.saturating_sub(text.len() + 1));
    WRITTEN.fetch_add(line.len(), Ordering::Relaxed);
    if !is_open(budget) {
        line += "(console.log has reached its limit)\n";
    }
    _ = stderr().write_all(line.as_bytes());
}
