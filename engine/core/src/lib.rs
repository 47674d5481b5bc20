//! The engine's pure parts, and the small types that every other crate shares. Nothing here depends
//! on tokio, tonic or SQL.
//!
//! - [`rules`]: the interface to a game, and the values that cross it.
//! - [`registry`]: which build of a game plays each version of its rules.
//! - [`referee`]: turns commands into events, and events into the state of a session.
//! - [`bot`]: the search with which bots choose their moves.
//! - [`budget`]: limits that callers share, with a fair share for each.
//! - [`error`]: the reasons for refusing a call.
//! - [`text`]: cleans text that people are shown.
//! - [`digest`], [`limits`], [`metrics`], [`text_file`] and [`time`]: shared helpers.

#![warn(unreachable_pub)]

pub mod bot;
pub mod budget;
pub mod digest;
pub mod error;
pub mod limits;
pub mod metrics;
pub mod referee;
pub mod registry;
pub mod rules;
pub mod text;
pub mod text_file;
pub mod time;
