//! Runs a library in other processes, so that its faults cannot reach the engine.
//!
//! On the engine's side, `isolated` gives each call to a `crew`, which keeps each `process`.
//! On the worker's side, `serve` answers from inside a `sandbox`. `wire` is what they share.

mod crew;
mod fatal;
mod isolated;
mod process;
mod sandbox;
mod serve;
mod vet;
mod wire;

use std::time::Duration;

pub use isolated::Isolated;
pub use process::Failure;
pub use sandbox::{Enforced, hide_memory};
pub use serve::serve;

/// The hidden subcommand that makes the engine's binary a worker.
pub const SUBCOMMAND: &str = "worker";

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How long a call may take, besides its budget for thinking.
    pub deadline: Duration,
    /// How many bytes a library may take in each worker.
    pub memory: u64,
    /// How long a worker is kept without a call.
    pub idle: Duration,
}
