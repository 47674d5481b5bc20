//! The Parlor engine. A move flows one way: `api`, `hub`, `referee` (which asks the game's
//! `rules`), `store`, and then out to watchers.
//!
//! This library serves the `parlor-engine` binary and its tests. It is not a stable interface.

mod admission;
mod api;
pub mod bot;
pub mod caller;
mod digest;
mod error;
mod hub;
mod latch;
pub mod limits;
pub mod logging;
pub mod metrics;
pub mod plugin;
pub mod record;
mod referee;
pub mod rules;
mod server;
pub mod settings;
pub mod store;
mod text_file;
mod time;

pub use admission::key_file::KeyFile;
pub use referee::Status;
pub use server::Engine;
pub use time::{Clock, Timestamp};
