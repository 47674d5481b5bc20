//! The work, memory and log output that a script may use.

use std::cell::Cell;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::error::{Result, bug};

pub const MAX_MEMORY: usize = 128 << 20;

/// QuickJS asks whether to stop after this many calls, branches or steps of a regular expression.
const STEPS_PER_POLL: u64 = 10_000;

/// A whole playout may work as much as this many calls.
const CALLS_PER_PLAYOUT: u32 = 3;

/// What one call of a script's function may use.
#[derive(Clone, Copy)]
pub struct Limits {
    pub steps: u64,
    /// A step can be slow, as sorting is. This ends such a loop before the engine kills the worker,
    /// which could not say where the script was.
    pub processor_time: Duration,
}

impl Limits {
    pub const GAME: Self = Self { steps: 20_000_000, processor_time: Duration::from_secs(1) };
    pub const TEST: Self = Self { steps: 500_000_000, processor_time: Duration::from_secs(30) };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Overrun {
    Work,
    Memory,
}

/// What the steps of a playout have used so far.
#[derive(Default)]
pub struct PlayoutWork {
    steps: u64,
    began: Option<Duration>,
}

pub struct Budget {
    limits: Limits,
    /// If not, only steps are counted, so that a busy machine cannot change the outcome.
    is_timed: Cell<bool>,
    steps: Cell<u64>,
    /// The processor time when the script began to run, and when it was last polled.
    times: Cell<Option<(Duration, Duration)>>,
    memory: Cell<usize>,
    /// Once set it stays, so that a script gains nothing by catching the exception.
    overrun: Cell<Option<Overrun>>,
    /// How many more bytes `console.log` may write in this call.
    pub log_bytes: Cell<usize>,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        let (steps, times, memory, overrun, log_bytes) = Default::default();
        Self { limits, is_timed: Cell::new(true), steps, times, memory, overrun, log_bytes }
    }

    pub fn renew(&self) {
        self.steps.set(0);
        self.times.set(None);
        self.is_timed.set(true);
    }

    /// Renews the budget, with no limit on time until it is next renewed.
    pub fn renew_untimed(&self) {
        self.renew();
        self.is_timed.set(false);
    }

    /// Renews the budget for the next step of a playout, unless the whole has used too much.
    pub fn renew_within(&self, playout: &mut PlayoutWork) -> Result<()> {
        let now = processor_time();
        playout.steps += self.steps.replace(0);
        self.times.set(Some((now, now)));
        let max_steps = self.limits.steps * u64::from(CALLS_PER_PLAYOUT);
        let max_time = self.limits.processor_time * CALLS_PER_PLAYOUT;
        if playout.steps > max_steps
            || now.saturating_sub(*playout.began.get_or_insert(now)) > max_time
        {
            return bug(format!(
                "too much work in one random game of a bot, which may take {} million steps or \
                 {} s. Make the rules faster, or give the game evaluate()",
                max_steps / 1_000_000,
                max_time.as_secs()
            ));
        }
        Ok(())
    }

    /// This is apart from `renew`, so that a call that is answered from a cache reads no clock.
    pub fn start_clock(&self) {
        if self.times.get().is_none() {
            let now = processor_time();
            self.times.set(Some((now, now)));
        }
    }

    /// Counts a poll, and returns whether the script must stop.
    pub fn poll(&self) -> bool {
        let now = processor_time();
        let (began, last_poll) = self.times.get().unwrap_or((now, now));
        self.times.set(Some((began, now)));
        self.steps.set(self.steps.get() + STEPS_PER_POLL);
        // Polls are far apart if steps are slow, so the next one may come too late.
        let next_poll = now + now.saturating_sub(last_poll);
        let is_late = next_poll.saturating_sub(began) > self.limits.processor_time;
        if is_late && self.is_timed.get() || self.steps.get() > self.limits.steps {
            self.overrun.set(self.overrun.get().or(Some(Overrun::Work)));
        }
        self.overrun.get().is_some()
    }

    /// Whether the script may have `bytes` more.
    pub fn may_allocate(&self, bytes: usize) -> bool {
        // The exception and its stack trace need memory too.
        let reserve = if self.overrun.get().is_some() { 1 << 20 } else { 0 };
        let fits = self.memory.get().saturating_add(bytes) <= MAX_MEMORY + reserve;
        if !fits {
            self.overrun.set(Some(Overrun::Memory));
        }
        fits
    }

    pub fn count_memory(&self, freed: usize, taken: usize) {
        self.memory.set(self.memory.get() + taken - freed);
    }

    /// Like [`Self::overrun`], for when the work was freezing the script's tables.
    pub fn overrun_in_freezing(&self) -> Option<String> {
        let limit = match self.overrun.get()? {
            Overrun::Memory => format!("{} MiB", MAX_MEMORY >> 20),
            Overrun::Work => format!("{} million steps", self.limits.steps / 1_000_000),
        };
        Some(format!(
            "the top-level tables are too large to freeze within {limit}. Use fewer objects: \
             strings, typed arrays or one Set cost far less"
        ))
    }

    /// Which limit the script has passed, if any.
    pub fn overrun(&self) -> Option<String> {
        self.overrun.get().map(|overrun| match overrun {
            Overrun::Memory => format!("out of memory: a script may use {} MiB", MAX_MEMORY >> 20),
            Overrun::Work => format!(
                "too much work, as in an endless loop: a call may take {} million steps or {} s",
                self.limits.steps / 1_000_000,
                self.limits.processor_time.as_secs()
            ),
        })
    }
}

fn processor_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}
