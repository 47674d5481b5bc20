//! Tests of several engines that share one PostgreSQL, while engines and the database fail.
//!
//! `harness` runs the cluster and injects faults. `clients` play on it and record every call.
//! `checker` looks for violations in what they recorded. The other modules are the tests.

#[path = "../checker/mod.rs"]
mod checker;
#[path = "../support/mod.rs"]
mod support;

mod clients;
mod harness;

mod broken_guarantees;
mod checker_rules;
mod erasure;
mod outages;
mod pairing;
mod rounds;
mod sharing;
