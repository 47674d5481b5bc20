//! Checks what the clients recorded against the engine's guarantees. It uses only the public API.

mod final_state;
mod history;
mod session;

pub use final_state::{Ending, FinalState};
pub use history::{Attempt, History, Operation, Outcome, Reply, Request, WatchMessage, Watcher};

/// A guarantee that the engine makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Whatever a reply showed is in the stored log.
    AnsweredIsStored,
    /// No request takes effect twice.
    StoredOnce,
    /// A refused request has no effect.
    RefusedIsNotStored,
    /// Every refusal is explained by something that happened to the session.
    RefusedForCause,
    RetryGetsFirstAnswer,
    /// A read never shows an older version than one that was shown before it began.
    NoReadGoesBack,
    /// The log has no gaps, and every watcher receives exactly its events.
    OneHistory,
    DeletedStaysDeleted,
    /// A seat times out exactly once, and never before its deadline.
    FlagFallsOnce,
    /// `WatchSessions` reports the end of every session.
    FeedSkipsNoEnd,
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: Rule,
    pub evidence: String,
}

impl Rule {
    fn violation(self, evidence: impl Into<String>) -> Violation {
        Violation { rule: self, evidence: evidence.into() }
    }
}
