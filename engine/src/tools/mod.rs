//! The subcommands. Only `main` uses them.

pub mod plugin;
pub mod serve;
