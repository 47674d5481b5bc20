//! What the metrics of several crates have in common.

use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};

/// A histogram of durations in seconds, from 125 µs to 8 s.
pub fn seconds_histogram() -> Histogram {
    Histogram::new(exponential_buckets(0.000_125, 2.0, 17))
}

/// Adds one to a gauge until it is dropped.
#[must_use]
pub struct GaugeGuard(&'static Gauge);

impl GaugeGuard {
    pub fn new(gauge: &'static Gauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for GaugeGuard {
    fn drop(&mut self) {
        self.0.dec();
    }
}
