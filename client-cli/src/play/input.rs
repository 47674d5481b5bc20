//! Standard input, read beside the session's events.

use std::io::{self, IsTerminal};

use tokio::sync::mpsc;

use super::lines::Lines;
use crate::failure::Result;

pub struct Input {
    lines: mpsc::Receiver<Result<String>>,
    is_terminal: bool,
}

impl Input {
    pub fn stdin() -> Self {
        let (sender, lines) = mpsc::channel(1);
        // A blocked read cannot be cancelled, and only a plain thread lets the process end anyway.
        std::thread::spawn(move || match Lines::new(io::stdin().lock()) {
            Ok(mut lines) => lines.try_for_each(|line| sender.blocking_send(line)),
            Err(failure) => sender.blocking_send(Err(failure)),
        });
        Self { lines, is_terminal: io::stdin().is_terminal() }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// `None` at the end. Only a terminal gives empty lines. A cancelled call loses nothing.
    pub async fn next(&mut self) -> Option<Result<String>> {
        loop {
            match self.lines.recv().await {
                Some(Ok(line)) if line.is_empty() && !self.is_terminal => {}
                other => return other,
            }
        }
    }
}
