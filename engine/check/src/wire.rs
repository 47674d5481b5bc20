//! What the kit and its examiner tell each other.

use std::io::{self, Write};
use std::os::unix::net::UnixStream;

use parlor_core::rules::{Description, Seat, Setup};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub setup: Setup,
    pub seed: u64,
    pub route: Route,
    pub focus: Focus,
    pub max_steps: u32,
    /// Whether to announce every call, which is slow.
    pub trace: bool,
}

/// Which positions a job visits.
#[derive(Clone, Serialize, Deserialize)]
pub enum Route {
    /// One random game, in which a seat may give up.
    Random { most: usize, forfeit: bool },
    /// These actions, less any that are not possible when their time comes.
    Follow(Vec<Action>),
    /// Every position, nearest first, for as long as that is quick.
    Search { most: usize, forfeit: bool },
    /// A game that another process played, which must pass through the same states.
    Replay { actions: Vec<Action>, fingerprints: Vec<u64> },
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Focus {
    All,
    /// One check, at every position and on every move.
    Only(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Move { seat: Seat, code: u64 },
    Draw(u64),
    Forfeit(Seat),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    /// As the referee reads it.
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub enum Note {
    Loaded(Description),
    /// A check begins, `depth` steps into the game.
    At {
        check: String,
        depth: usize,
        last: Option<Step>,
    },
    Calling(String),
    Alive,
    Passed(Passed),
    /// The game does not play this setup.
    Refused(String),
    Failed(String),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Passed {
    pub actions: Vec<Action>,
    /// Of each state, from the first.
    pub fingerprints: Vec<u64>,
    /// How many were checked.
    pub positions: usize,
    pub found_secret: bool,
    pub next_game: Option<Setup>,
    /// Whether a search saw every position within its reach.
    pub exhaustive: bool,
}

pub fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    socket.write_all(&rmp_serde::to_vec(message).map_err(io::Error::other)?)
}
