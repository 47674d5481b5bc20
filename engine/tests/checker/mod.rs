//! Checks what the clients recorded against the engine's guarantees. It uses only the public API.
//!
//! The fault test and the simulation both include it from their `main.rs`.

// Each of them uses only part of this module.
#![allow(dead_code, unused_imports)]

mod backend;
mod clocks;
mod erasure;
mod final_state;
mod finds;
mod history;
pub mod log;
mod matches;
mod moderation;
mod play;
mod rematches;
mod requests;
mod session;

pub use backend::Backend;
pub use erasure::{Replicas, erase_amid_play};
pub use final_state::{Ending, FinalState};
pub use finds::{FindAnswer, Finds};
pub use history::{
    Attempt, History, Operation, Outcome, Reply, Request, Ruling, WatchMessage, Watcher,
};

type CheckResult = Result<(), Violation>;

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
    /// A seat moves only in its turn, and a bot only moves and answers offers.
    TurnsAreKept,
    /// An offer takes effect when the last seat accepts it, and never otherwise.
    OfferNeedsConsent,
    /// A takeback returns to the position before the asking seat's last move.
    TakebackRestores,
    /// A takeback never leaves a seat with too little time to move.
    TakebackLeavesTime,
    /// Scores follow from the results, and a match ends exactly when its format says so.
    MatchFollowsFormat,
    /// An answered `FindSession` holds exactly the seat that it was given, and never meets its own player.
    FindTakesOneSeat,
    /// Nothing is played, and no clock runs, while a session is paused.
    PauseStopsPlay,
    /// Every claim to a rematch gets its own seat in one and the same session.
    OneRematch,
    /// No call that begins after an erasure has answered shows the player, and their opponent stays.
    ErasedStaysErased,

    // Only the simulation knows enough to check the rest.
    /// No clock is charged for an outage or for a jump of the system clock.
    DowntimeIsFree,
    /// Time passes after the system clock is set back, and a timeout comes when it is due.
    ClocksRunOn,
    /// A bot acts in its turn, and loses on time only if a fault hinders it.
    BotsPlay,
    /// The engine's work ends when its clients' calls do.
    GoesQuiet,
    /// Every call and every session comes to an end.
    MakesProgress,
    NoPanic,
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: Rule,
    pub evidence: String,
}

impl Rule {
    pub fn violation(self, evidence: impl Into<String>) -> Violation {
        Violation { rule: self, evidence: evidence.into() }
    }
}
