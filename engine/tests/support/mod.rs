//! What the engine's test binaries share. Each includes it from its `main.rs`:
//! `#[path = "../support/mod.rs"] mod support;`.

// Each test binary uses only part of this module.
#![allow(dead_code, unused_imports, unused_macros)]

mod client;
pub mod darts;
mod detail;
mod erasure;
mod in_process;
mod log;
mod pairing;
pub mod party;
mod party_builds;
mod postgres;
mod process;
mod review;
mod stores;
mod table;
mod watch;

use std::time::{Duration, Instant};

pub use client::{Call, Client, assert_refused, reason};
pub use detail::{CHANGES, merged, merged_watch};
pub use erasure::{ERASED, OPPONENT, Person};
pub use in_process::InProcess;
pub use log::Log;
pub use pairing::{Found, connected_seats, find_in, with_connected};
pub use parlor_proto::v1 as pb;
pub use postgres::Postgres;
pub use process::{Launch, Process};
pub use review::{Review, Reviewed};
pub use stores::TestStore;
pub(crate) use stores::on_every_store;
pub use table::{Table, new_session, open_seats, strings, to_move, unique_id, view};
pub use watch::Watch;

/// The timeout for every wait in the tests. Only a failing test reaches it.
pub const WAIT_LIMIT: Duration = Duration::from_secs(90);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub const BACKGAMMON: &str = "backgammon";
pub const NOUGHTS: &str = "noughts-and-crosses";

/// A whole game of noughts and crosses, which seat 0 wins.
pub const QUICK_WIN: [&str; 5] = ["a1", "b1", "a2", "b2", "a3"];

/// Fails the test if `work` hangs.
pub async fn in_time<T>(what: &str, work: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(WAIT_LIMIT, work).await;
    outcome.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// Polls until the condition holds, and fails the test if it never does.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + WAIT_LIMIT;
    while !holds().await {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
