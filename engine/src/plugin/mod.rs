//! Games as shared libraries: finding, loading and calling them.

pub mod conformance;
#[allow(unsafe_code)]
mod ffi;
mod in_process;
mod play;
mod registry;
mod shelf;
mod sources;

pub use ffi::{Actor, CallError, Library, LoadError, Playout, Score};
pub use registry::Registry;
pub(crate) use registry::game_id;
pub use shelf::Shelf;
pub use sources::{bundled, load_games};
