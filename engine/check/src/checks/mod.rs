//! What must hold at every position. A new check is a file here and a row in [`CHECKS`].

mod abi;
mod advice;
mod concessions;
mod determinism;
mod ending;
mod evaluation;
mod forfeit;
mod garbage;
mod matches;
mod moves;
mod notation;
mod picking;
mod playout;
mod positions;
mod probe;
mod questions;
mod refusals;
mod replay;
mod secrets;
mod start;
mod threads;
mod views;

pub use abi::description;
use anyhow::Result;
pub use matches::next_game;
pub use probe::Probe;

// The checks that are also blamed for what goes wrong between positions.
pub const ABI: &str = "abi";
pub const START: &str = "start";
pub const MOVES: &str = "moves";
pub const FORFEIT: &str = "forfeit";
pub const MATCHES: &str = "matches";
pub const REPLAY: &str = "replay";
pub const SECRETS: &str = "secrets";

pub struct Check {
    pub name: &'static str,
    promise: &'static str,
    pub when: When,
    pub run: fn(&mut Probe) -> Result<()>,
}

/// How often a check runs in a random game. All run at its last position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum When {
    Often,
    Sometimes,
    Last,
}

/// In the order they run: each may rely on those before it.
pub const CHECKS: &[Check] = &[
    moves::CHECK,
    views::CHECK,
    notation::CHECK,
    refusals::CHECK,
    positions::CHECK,
    start::CHECK,
    forfeit::CHECK,
    matches::CHECK,
    secrets::CHECK,
    picking::CHECK,
    concessions::CHECK,
    playout::CHECK,
    evaluation::CHECK,
    advice::CHECK,
    determinism::CHECK,
    threads::CHECK,
    replay::CHECK,
    ending::CHECK,
];

pub fn promise(name: &str) -> &'static str {
    CHECKS.iter().find(|check| check.name == name).map_or(abi::PROMISE, |check| check.promise)
}
