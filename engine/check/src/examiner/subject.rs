//! The game under test. Every call goes through here, so that each failure can name one.

use std::cell::Cell;
use std::fmt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use parlor_plugins::{CallError, Library};

use crate::wire::{self, Note};

const HEARTBEAT: Duration = Duration::from_millis(20);

pub struct Subject<'a> {
    pub library: &'a Library,
    socket: &'a UnixStream,
    trace: bool,
    last_heard: Cell<Instant>,
    calls: Cell<u64>,
    /// Whether a sample has differed from the state that it was made from.
    pub found_secret: Cell<bool>,
}

impl<'a> Subject<'a> {
    pub fn new(library: &'a Library, socket: &'a UnixStream, trace: bool) -> Self {
        let last_heard = Cell::new(Instant::now());
        Self { library, socket, trace, last_heard, calls: 0.into(), found_secret: false.into() }
    }

    /// A call that the game may refuse. A fault is still a failure.
    pub fn attempt<T>(
        &self,
        what: fmt::Arguments,
        call: impl FnOnce(&Library) -> Result<T, CallError>,
    ) -> Result<Result<T, CallError>> {
        self.calls.update(|calls| calls + 1);
        if self.trace {
            self.tell(&Note::Calling(what.to_string()))?;
        } else if self.last_heard.get().elapsed() > HEARTBEAT {
            self.tell(&Note::Alive)?;
        }
        match call(self.library) {
            Err(CallError::Fault(why)) => bail!("in {what}, {why}"),
            answer => Ok(answer),
        }
    }

    /// A call that must succeed.
    pub fn call<T>(
        &self,
        what: fmt::Arguments,
        call: impl FnOnce(&Library) -> Result<T, CallError>,
    ) -> Result<T> {
        self.attempt(what, call)?.map_err(|why| anyhow!("{what} is refused: {why}"))
    }

    pub fn calls(&self) -> u64 {
        self.calls.get()
    }

    pub(super) fn tell(&self, note: &Note) -> Result<()> {
        self.last_heard.set(Instant::now());
        Ok(wire::send(self.socket, note)?)
    }
}
