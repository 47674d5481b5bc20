//! Judges what the clients recorded. It knows nothing of the engine but the API.

mod aftermath;
mod history;
mod session;

pub use aftermath::{Aftermath, Ending};
pub use history::{Ask, Attempt, History, Outcome, Reply, Request, Step, Watcher};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    AnsweredIsStored,
    StoredOnce,
    RefusedIsNotStored,
    RefusedForCause,
    RetryGetsFirstAnswer,
    NoReadGoesBack,
    OneHistory,
    DeletedStaysDeleted,
    FlagFallsOnce,
    FeedSkipsNoEnd,
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: Rule,
    pub evidence: String,
}

impl Rule {
    fn broken(self, evidence: impl Into<String>) -> Violation {
        Violation { rule: self, evidence: evidence.into() }
    }
}
