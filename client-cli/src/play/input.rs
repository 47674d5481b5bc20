//! Reads standard input on its own thread, so that it can be awaited together with events.

use std::io::{self, IsTerminal};

use tokio::sync::mpsc;

use super::lines::{Line, Lines, Syntax};
use crate::failure::Result;

pub struct Input {
    lines: mpsc::Receiver<Result<Line>>,
    is_terminal: bool,
}

impl Input {
    pub fn stdin() -> Self {
        let (sender, lines) = mpsc::channel(1);
        // A blocked read cannot be cancelled. tokio would wait for it at exit, but a plain thread
        // lets the process end.
        std::thread::spawn(move || match Lines::new(io::stdin().lock()) {
            Ok(mut lines) => lines.try_for_each(|line| sender.blocking_send(line)),
            Err(failure) => sender.blocking_send(Err(failure)),
        });
        Self { lines, is_terminal: io::stdin().is_terminal() }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Returns the next line, or `None` at the end. Empty lines are skipped unless the input is a
    /// terminal. It is cancel-safe.
    pub async fn next(&mut self) -> Option<Result<String>> {
        self.next_as(Syntax::WORDS).await
    }

    /// Like `next`, for a line that may be a move.
    pub async fn next_as(&mut self, syntax: Syntax<'_>) -> Option<Result<String>> {
        loop {
            match self.lines.recv().await?.and_then(|line| line.read(syntax)) {
                Ok(text) if text.is_empty() && !self.is_terminal => {}
                other => return Some(other),
            }
        }
    }
}
