//! The engine as its clients and operators meet it: through real sockets, libraries and files.

#[path = "../support/mod.rs"]
mod support;

mod restarts;
