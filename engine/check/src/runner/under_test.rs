//! The game under test. Every call goes through here, so that a failure can name the call.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::fs::File;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use parlor_plugins::{CallError, Library};

use crate::evidence::Evidence;
use crate::wire::{self, Report};

const HEARTBEAT: Duration = Duration::from_millis(20);

pub(crate) struct GameUnderTest<'a> {
    pub library: &'a Library,
    socket: &'a File,
    trace: bool,
    last_sent: Cell<Instant>,
    calls: Cell<u64>,
    /// How many awkward texts the game has accepted.
    pub texts_accepted: Cell<u32>,
    pub evidence: RefCell<Evidence>,
}

impl<'a> GameUnderTest<'a> {
    pub(crate) fn new(library: &'a Library, socket: &'a File, trace: bool) -> Self {
        let last_sent = Cell::new(Instant::now());
        let evidence = Evidence { lacks_sample: library.lacks_sample(), ..Evidence::default() };
        Self {
            library,
            socket,
            trace,
            last_sent,
            calls: 0.into(),
            texts_accepted: 0.into(),
            evidence: evidence.into(),
        }
    }

    /// Makes a call that the game may refuse. A fault still fails the check.
    pub(crate) fn attempt<T>(
        &self,
        what: fmt::Arguments,
        call: impl FnOnce(&Library) -> Result<T, CallError>,
    ) -> Result<Result<T, CallError>> {
        self.calls.update(|calls| calls + 1);
        if self.trace {
            self.send(&Report::Calling(what.to_string()))?;
        } else if self.last_sent.get().elapsed() > HEARTBEAT {
            self.send(&Report::Alive)?;
        }
        match call(self.library) {
            // Most faults begin with the function's name, to which `what` adds the arguments.
            Err(CallError::Fault(why)) => match why.split_once("() ") {
                Some((function, rest)) if what.to_string().starts_with(&format!("{function}(")) => {
                    bail!("{what} {rest}")
                }
                _ => bail!("in {what}, {why}"),
            },
            answer => Ok(answer),
        }
    }

    /// Makes a call that must succeed.
    pub(crate) fn call<T>(
        &self,
        what: fmt::Arguments,
        call: impl FnOnce(&Library) -> Result<T, CallError>,
    ) -> Result<T> {
        self.attempt(what, call)?.map_err(|why| anyhow!("{what} is refused: {why}"))
    }

    pub(crate) fn calls(&self) -> u64 {
        self.calls.get()
    }

    pub(super) fn send(&self, report: &Report) -> Result<()> {
        self.last_sent.set(Instant::now());
        Ok(wire::send(self.socket, report)?)
    }
}
