//! One suite for every store, then what is particular to SQLite and to PostgreSQL.

#[path = "../support/mod.rs"]
mod support;

mod addresses;
mod feed;
mod files;
mod fixtures;
mod intake;
mod lists;
mod logs;
mod manual;
mod outages;
mod replicas;
mod timers;
mod tls;
mod transfers;
