//! What the engine counts about itself. `docs/monitoring.md` describes each metric.
//!
//! No label takes its value from a caller, so the number of series is bounded.

use std::sync::LazyLock;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};

static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

struct Metrics {
    commit_seconds: Histogram,
    batch_size: Histogram,
    events_stored: Counter,
    plugin_faults: Family<[(&'static str, String); 1], Counter>,
    plugins_skipped: Counter,
    watchers: Gauge,
    sessions: Gauge,
}

impl Metrics {
    fn new() -> Self {
        Self {
            commit_seconds: Histogram::new(exponential_buckets(0.000_125, 2.0, 17)),
            batch_size: Histogram::new(exponential_buckets(1.0, 2.0, 12)),
            events_stored: Counter::default(),
            plugin_faults: Family::default(),
            plugins_skipped: Counter::default(),
            watchers: Gauge::default(),
            sessions: Gauge::default(),
        }
    }
}

/// One transaction of the store, which held this many writes.
pub fn commit(duration: Duration, batch_size: usize) {
    METRICS.commit_seconds.observe(duration.as_secs_f64());
    METRICS.batch_size.observe(batch_size as f64);
}

pub fn events_stored(count: usize) {
    METRICS.events_stored.inc_by(count as u64);
}

/// `game` is the id of a loaded game, never a caller's text.
pub fn plugin_fault(game: &str) {
    METRICS.plugin_faults.get_or_create(&[("game", game.to_owned())]).inc();
}

/// A library that could not be loaded.
pub fn plugin_skipped() {
    METRICS.plugins_skipped.inc();
}

pub fn watcher() -> Counted {
    Counted::new(&METRICS.watchers)
}

pub fn session_in_memory() -> Counted {
    Counted::new(&METRICS.sessions)
}

/// Adds one to a gauge until it is dropped.
#[must_use]
#[derive(Debug)]
pub struct Counted(&'static Gauge);

impl Counted {
    fn new(gauge: &'static Gauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}
