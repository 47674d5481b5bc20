//! Games as shared libraries: finding, loading and calling them.
//!
//! - `catalogue` watches the plugins folder and decides which builds are loaded.
//! - `library_cache` keeps the engine's own copy of each library, in a `cache_folder`.
//! - `ffi` opens a library and wraps its C functions, as [`Library`].
//! - `play` answers the engine's calls with those functions, and `script_run` plays their steps.
//! - `bot_game` adapts the functions for bots.
//! - `in_process` runs a trusted library in the engine, and [`worker`] runs any other in a sandbox.
//! - `priority` lowers the scheduling priority of bots' searches and other slow calls.
//! - `config` and `metrics` hold this crate's settings and counters.

#![warn(unreachable_pub)]

mod bot_game;
mod cache_folder;
mod catalogue;
mod config;
#[allow(unsafe_code)]
mod ffi;
mod in_process;
mod library_cache;
mod metrics;
mod play;
mod priority;
mod script_run;
pub mod worker;

pub use bot_game::BotGame;
pub use catalogue::Catalogue;
pub use config::Config;
pub use ffi::{
    Actor, CallError, LegalMoves, Library, LoadError, Move, Playout, RandomStep, Score,
    interrupting_writes,
};
pub use library_cache::LibraryCache;
pub use metrics::register_metrics;
use parlor_core::rules::{Answer, Description, RulesError};

/// Counts the outcome in the metrics if it is a fault, and returns it unchanged.
fn count_fault(
    game: &Description,
    outcome: Result<Answer, RulesError>,
) -> Result<Answer, RulesError> {
    if let Err(RulesError::Fault(_)) = outcome {
        crate::metrics::plugin_fault(&game.id);
    }
    outcome
}

/// The environment for a child process that limits its own memory. Without it, the allocator would
/// reserve a gigabyte at start-up.
pub const CAPPED_ENVIRONMENT: [(&str, &str); 1] = [("MIMALLOC_ARENA_RESERVE", "32MiB")];
