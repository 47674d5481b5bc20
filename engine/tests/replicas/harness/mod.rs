//! A cluster of real engines with a real database, and the faults that can be injected into it.

mod cluster;
mod faults;
mod proxy;
mod round;

pub use cluster::{Cluster, REPLICAS, start_together, with_key};
pub use faults::Fault;
pub use round::Round;

/// Reads a number from an environment variable, with which a run can be made longer.
pub fn size_from_env(variable: &str, default: u64) -> u64 {
    let parse = |text: String| text.replace([',', '_'], "").trim().parse();
    let given = std::env::var(variable).map_or(Ok(default), parse);
    given.unwrap_or_else(|_| panic!("{variable} must be a whole number"))
}
