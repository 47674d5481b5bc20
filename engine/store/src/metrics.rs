//! The metrics of this crate. `docs/operators/monitoring.md` describes each one.

use std::sync::LazyLock;
use std::time::Duration;

use parlor_core::metrics::seconds_histogram;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

static COMMIT_SECONDS: LazyLock<Histogram> = LazyLock::new(seconds_histogram);
static BATCH_SIZE: LazyLock<Histogram> =
    LazyLock::new(|| Histogram::new(exponential_buckets(1.0, 2.0, 12)));
static CLOCK_JUMPS: LazyLock<Family<[(&str, &str); 1], Counter>> = LazyLock::new(Family::default);

pub fn register_metrics(registry: &mut Registry) {
    registry.register("clock_jumps", "Jumps of the store's system clock", CLOCK_JUMPS.clone());
    registry.register("commit_seconds", "Time to commit a batch", COMMIT_SECONDS.clone());
    registry.register("commit_batch_size", "Writes in a batch", BATCH_SIZE.clone());
}

/// Counts one transaction, which held this many writes.
pub(crate) fn commit(duration: Duration, batch_size: usize) {
    COMMIT_SECONDS.observe(duration.as_secs_f64());
    BATCH_SIZE.observe(batch_size as f64);
}

pub(crate) fn clock_jump(direction: &'static str) {
    CLOCK_JUMPS.get_or_create(&[("direction", direction)]).inc();
}
