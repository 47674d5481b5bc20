//! What each release stored still works. `docs/contributing/releases.md` describes the fixtures.

#[path = "../support/mod.rs"]
mod support;

mod erasure;
mod fixture;
mod old_client;
mod steps;

mod coverage;
mod keys;
mod records;
mod stores;
mod transfers;
mod upgrade;
