//! The engine on PostgreSQL as it is really run: with standbys, restores, a pooler, certificates
//! and libpq's ways of naming a server. Each test starts servers of its own.

#[path = "../support/mod.rs"]
mod support;

mod certificates;
mod failover;
mod feeds;
mod fixtures;
mod pooler;
mod stuck_commits;
mod urls;
