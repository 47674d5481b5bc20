//! Runs a library in other processes, so that its faults cannot reach the engine.
//!
//! In the engine, `isolated` gives each call to a `pool`, and `process` drives one worker of a
//! pool. `validate` checks the replies, and `fatal` remembers the calls that killed a worker.
//! `memory` and `eviction` keep all workers within one budget. In the worker, `serve` answers calls
//! from inside a `sandbox`. `wire` is the protocol between them.

mod eviction;
mod fatal;
mod isolated;
mod memory;
mod pool;
mod process;
mod sandbox;
mod serve;
mod validate;
mod wire;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use isolated::Isolated;
pub(crate) use memory::MemoryBudget;
pub(crate) use process::Failure;
pub(crate) use sandbox::{Protections, hide_memory};
pub use serve::serve;

/// The hidden subcommand that makes the engine's binary a worker.
pub const SUBCOMMAND: &str = "worker";

#[derive(Clone)]
pub(crate) struct Limits {
    /// How long a call may take, in addition to any time that it is given for a search.
    pub deadline: Duration,
    /// How many bytes a library may take in each worker.
    pub memory: u64,
    pub total_memory: Arc<MemoryBudget>,
    /// How long a worker is kept without a call.
    pub idle: Duration,
}
