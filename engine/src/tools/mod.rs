//! The subcommands. Only `main` uses them.

pub mod serve;
