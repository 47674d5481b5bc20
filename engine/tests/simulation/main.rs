//! A deterministic simulation: several engines on one thread, over the memory store, with a paused
//! clock and one seed. `docs/contributing/simulation.md` describes it.
//!
//! `cluster` runs the engines and injects faults. `clients` play on it and record every call.
//! `checker`, `timeline` and `workload` look for violations. `round` puts these together, and the
//! other modules are the tests.

#[path = "../checker/mod.rs"]
mod checker;
#[path = "../support/party_builds.rs"]
mod party_builds;

mod clients;
mod cluster;
mod round;
mod timeline;
mod workload;
mod world;

mod checker_rules;
mod pairing;
mod phases;
mod regressions;
mod runs;

/// The engine's own allocator, which makes a long run quicker.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
