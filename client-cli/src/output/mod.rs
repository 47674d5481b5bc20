//! The only way to stdout and stderr, so that nobody's text can steer a terminal.

mod events;
mod hint;
pub mod json;
mod narrator;
mod scoreboard;
pub mod text;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tonic::Code;

pub use hint::describe_hint;
pub use narrator::{Narrator, describe_game, standing};

use crate::failure::{Failure, Result};
use crate::remote::Link;

#[derive(Clone)]
pub struct Output {
    json: bool,
    /// The prompt that the cursor stands behind, if any.
    prompt: Arc<Mutex<Option<String>>>,
    /// Takes news of the connection for as long as the full screen listens.
    links: Arc<Mutex<Option<UnboundedSender<Link>>>>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, prompt: Arc::default(), links: Arc::default() }
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Prints one result, in the form that was asked for.
    pub fn print(&self, text: &str, value: impl FnOnce() -> Value) -> Result<()> {
        if self.json { write_out(json::line(&value())) } else { self.say(text) }
    }

    /// Prints lines that only people need.
    pub fn say(&self, text: &str) -> Result<()> {
        if self.json || text.is_empty() {
            return Ok(());
        }
        self.end_prompt()?;
        write_out(text::block(text) + "\n")
    }

    /// Prints a file's contents: exactly, unless a terminal would obey them.
    pub fn file(&self, bytes: &[u8]) -> Result<()> {
        if io::stdout().is_terminal() {
            return write_out(text::block(&String::from_utf8_lossy(bytes)) + "\n");
        }
        write_out(bytes)
    }

    /// Drawn on stderr, and only if that is a terminal.
    pub fn progress_bar(&self) -> ProgressBar {
        let style = ProgressStyle::with_template("{prefix:10} {bar:30} {percent:>3}% {msg}");
        ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
    }

    pub fn prompt(&self, text: &str, value: impl FnOnce() -> Value) -> Result<()> {
        if self.json {
            return self.print("", value);
        }
        self.end_prompt()?;
        let prompt = text::inline(text) + " ";
        write_out(self.open_prompt().insert(prompt))
    }

    /// Closes the prompt. `echo` is the answer, unless the terminal has shown it already.
    pub fn answered(&self, echo: Option<&str>) -> Result<()> {
        match (self.open_prompt().take(), echo) {
            (Some(_), Some(answer)) => write_out(text::inline(answer) + "\n"),
            _ => Ok(()),
        }
    }

    /// Reports a failure that the command outlives.
    pub fn warn(&self, failure: &Failure) {
        self.complain("", failure);
    }

    /// Reports the failure that ends the command.
    pub fn fail(&self, failure: &Failure) -> ExitCode {
        if failure.exit_code() != 0 {
            self.complain("parlor: ", failure);
        }
        failure.exit_code().into()
    }

    /// News of the connection goes here in place of stderr, until this is dropped.
    pub fn divert_links(&self) -> UnboundedReceiver<Link> {
        let (sender, receiver) = mpsc::unbounded_channel();
        *self.links.lock().unwrap_or_else(PoisonError::into_inner) = Some(sender);
        receiver
    }

    pub fn report_link(&self, link: Link) {
        let screen = self.links.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(screen) = screen.filter(|screen| !screen.is_closed()) {
            screen.send(link).ok();
            return;
        }
        let interrupted = self.open_prompt().clone();
        let notice = match link {
            Link::Lost { why } => {
                Failure::new(Code::Unavailable, "CONNECTION_LOST", why).with_advice("Retrying...")
            }
            Link::Back => Failure::notice("CONNECTION_BACK", "the connection is back"),
        };
        self.complain("parlor: ", &notice);
        if let Some(prompt) = interrupted {
            // If stdout has failed, the command's next line finds that out.
            write_out(self.open_prompt().insert(prompt)).ok();
        }
    }

    fn complain(&self, prefix: &str, failure: &Failure) {
        let line = if self.json {
            json::line(&failure_json(failure))
        } else {
            format!("{prefix}{}\n", text::block(&failure.message))
        };
        // There is nowhere left to report a failure of these two.
        self.end_prompt().ok();
        io::stderr().write_all(line.as_bytes()).ok();
    }

    fn end_prompt(&self) -> Result<()> {
        self.answered(Some(""))
    }

    fn open_prompt(&self) -> MutexGuard<'_, Option<String>> {
        self.prompt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn failure_json(failure: &Failure) -> Value {
    json!({ "code": failure.code_name(), "reason": failure.reason, "message": failure.message })
}

fn write_out(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(text.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::output_closed(),
        _ => Failure::new(Code::Internal, "FILE_ERROR", format!("cannot write output: {error}")),
    })
}
