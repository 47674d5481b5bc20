//! Games as shared libraries: finding, loading and calling them.

mod bundled;
mod catalogue;
pub mod conformance;
#[allow(unsafe_code)]
mod ffi;
mod in_process;
mod play;
mod priority;
mod registry;
mod seated;
mod shelf;
pub mod worker;

pub use bundled::bundled;
pub(crate) use catalogue::Archive;
pub use catalogue::Catalogue;
pub use ffi::{Actor, CallError, Library, LoadError, Playout, Score};
pub use registry::Registry;
pub(crate) use registry::{RulesVersion, game_id};
pub use seated::Seated;
pub use shelf::Shelf;

use crate::rules::{Answer, Description, RulesError};

/// Passes an outcome on, and counts it if it is a fault.
fn counted(game: &Description, outcome: Result<Answer, RulesError>) -> Result<Answer, RulesError> {
    if let Err(RulesError::Fault(_)) = outcome {
        crate::metrics::plugin_fault(&game.id);
    }
    outcome
}

/// For a process that caps its memory. Its allocator would otherwise reserve a gigabyte first.
const CAPPED_ENVIRONMENT: [(&str, &str); 1] = [("MIMALLOC_ARENA_RESERVE", "32MiB")];
