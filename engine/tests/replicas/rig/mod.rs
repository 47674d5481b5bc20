//! Real engines and a real database, and the ways in which they are made to fail.

mod cluster;
mod faults;
mod proxy;
mod round;

pub use cluster::{Cluster, REPLICAS, start_together};
pub use faults::Fault;
pub use round::Round;

/// A size that a variable can raise, for a long run.
pub fn size(variable: &str, default: u64) -> u64 {
    let parse = |text: String| text.replace([',', '_'], "").trim().parse();
    let given = std::env::var(variable).map_or(Ok(default), parse);
    given.unwrap_or_else(|_| panic!("{variable} must be a whole number"))
}
