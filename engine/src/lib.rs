//! The Parlor engine's server: the port, API keys and limits, and the gRPC handlers.
//!
//! A move flows one way: `server`, `api`, `parlor_sessions`, the referee (which asks the game), the
//! store, and then out to watchers. `docs/contributing/architecture.md` has the whole map.
//!
//! This library serves the `parlor-engine` binary and its tests. It is not a stable interface.

mod admission;
mod api;
mod bundled;
mod engine;
mod latch;
mod limits;
pub mod logging;
mod metrics;
mod server;
pub mod settings;
mod workbench;

pub use admission::Admission;
pub use admission::key_file::KeyFile;
pub use api::{SessionsApi, StreamedReplies};
pub use bundled::{INTERPRETER, bundled};
pub use engine::Engine;
pub use server::ServingThreads;
