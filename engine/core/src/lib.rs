//! The engine's pure parts: the interface to a game, the referee and the bots' search, with the
//! small types that every other crate shares. Nothing here depends on tokio, tonic or SQL.

pub mod bot;
pub mod digest;
pub mod error;
pub mod limits;
pub mod metrics;
pub mod referee;
pub mod registry;
pub mod rules;
pub mod text_file;
pub mod time;
