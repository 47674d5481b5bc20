//! The subcommands. Only `main` uses them.

pub mod keys;
pub mod plugin;
pub mod serve;
pub mod store;
pub mod verify;
pub mod worker;
