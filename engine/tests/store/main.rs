//! Tests of the stores: a suite that runs on all of them, and tests specific to SQLite or
//! PostgreSQL.

#[path = "../support/mod.rs"]
mod support;

#[path = "../service/sql.rs"]
#[allow(dead_code)]
mod sql;

mod addresses;
mod check;
mod commands;
mod corruption;
mod deletion;
mod feed;
mod files;
mod fixtures;
mod lists;
mod logs;
mod manual;
mod outages;
mod player_erasure;
mod pools;
mod presence;
mod quota;
mod replicas;
mod sqlite;
mod timers;
mod tls;
mod transfers;
