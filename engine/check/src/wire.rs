//! The messages between the kit and its runner process.

use std::io::{self, Write};
use std::time::Duration;

use parlor_core::rules::{Description, Seat, Setup};
use parlor_plugins::Move;
use serde::{Deserialize, Serialize};

use crate::evidence::Evidence;

/// A request to the runner: play from this setup, and run checks along the way.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub setup: Setup,
    pub seed: u64,
    pub traversal: Traversal,
    pub filter: CheckFilter,
    pub max_steps: u32,
    /// Whether to announce every call, which is slow.
    pub trace: bool,
    /// After this long, the job visits no more positions.
    pub time_limit: Option<Duration>,
}

/// Which positions a job visits.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Traversal {
    /// One random game, in which a seat may give up. After `cycle_at` steps, it repeats some moves
    /// several times, if it finds any that can be repeated.
    Random { max_depth: usize, forfeit: bool, cycle_at: Option<usize> },
    /// These actions, skipping any that is not possible when it is reached.
    Follow(Vec<Action>),
    /// Every position, nearest first, for as long as that is quick.
    Search { max_depth: usize, forfeit: bool },
    /// A game that another process played, which must pass through the same states.
    Replay { actions: Vec<Action>, fingerprints: Vec<u64> },
}

/// Which checks a job runs.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum CheckFilter {
    All,
    /// One check, at every position and on every move.
    Only(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Action {
    Move(Seat, Move),
    /// A drawn number, or the order of a shuffle.
    Chance(Move),
    /// The phase's time is up, and the seat's default move is played.
    DefaultMove(Seat),
    /// The phase's time is up, and no seat that is waited for has a default move.
    Expire,
    Forfeit(Seat),
    TimeOut(Seat),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub action: Action,
    /// The move as it is written for the referee.
    pub text: String,
}

/// A message from the runner to the kit.
#[derive(Serialize, Deserialize)]
pub(crate) enum Report {
    Loaded(Description),
    /// A check begins, `depth` steps into the game.
    At {
        check: String,
        depth: usize,
        last: Option<Step>,
    },
    /// The call that is about to be made. It is sent only if the job asks for tracing.
    Calling(String),
    /// A heartbeat, which shows that the game has not hung.
    Alive,
    Passed(Passed),
    /// The game does not play this setup.
    Refused(String),
    Failed(String),
}

/// The result of a job in which no check failed.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Passed {
    pub actions: Vec<Action>,
    /// The fingerprint of each state, in order.
    pub fingerprints: Vec<u64>,
    /// The number of positions that were checked.
    pub positions: usize,
    pub evidence: Evidence,
    pub next_game: Option<Setup>,
    /// Whether a search saw every position up to its maximum depth.
    pub exhaustive: bool,
}

pub(crate) fn send(mut socket: impl Write, message: &impl Serialize) -> io::Result<()> {
    socket.write_all(&rmp_serde::to_vec(message).map_err(io::Error::other)?)
}
