//! Games as shared libraries: finding, loading and calling them.

mod catalogue;
mod config;
#[allow(unsafe_code)]
mod ffi;
mod in_process;
mod metrics;
mod play;
mod priority;

mod seated;
mod shelf;
pub mod worker;

pub use catalogue::Catalogue;
pub use config::Config;
pub use ffi::{Actor, CallError, Library, LoadError, Playout, Score, interrupting_writes};
pub use metrics::register_metrics;
use parlor_core::rules::{Answer, Description, RulesError};
pub use seated::Seated;
pub use shelf::Shelf;

/// Passes an outcome on, and counts it if it is a fault.
fn counted(game: &Description, outcome: Result<Answer, RulesError>) -> Result<Answer, RulesError> {
    if let Err(RulesError::Fault(_)) = outcome {
        crate::metrics::plugin_fault(&game.id);
    }
    outcome
}

/// For a process that caps its memory. Its allocator would otherwise reserve a gigabyte first.
pub const CAPPED_ENVIRONMENT: [(&str, &str); 1] = [("MIMALLOC_ARENA_RESERVE", "32MiB")];
