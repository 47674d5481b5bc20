//! What the engine counts about itself. `docs/operators/monitoring.md` describes each metric.
//!
//! No label takes its value from a caller, so the number of series is bounded.

mod calls;
mod process;

use std::sync::LazyLock;
use std::time::Duration;

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

pub(crate) use calls::{MethodMetrics, code_name};

static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

type Labels<const N: usize> = [(&'static str, &'static str); N];

struct Metrics {
    calls: Family<Labels<2>, Counter>,
    call_seconds: Family<Labels<1>, Histogram>,
    connections: Gauge,
    commit_seconds: Histogram,
    batch_size: Histogram,
    events_stored: Counter,
    plugin_faults: Family<[(&'static str, String); 1], Counter>,
    plugins_skipped: Counter,
    watchers: Gauge,
    sessions: Gauge,
    store_up: Gauge,
    stale_files: Family<Labels<1>, Gauge>,
    registry: Registry,
}

impl Metrics {
    fn new() -> Self {
        let mut registry = Registry::default();
        registry.register_collector(Box::new(process::Process));
        let all = registry.sub_registry_with_prefix("parlor");
        let seconds: fn() -> Histogram = || Histogram::new(exponential_buckets(0.000_125, 2.0, 17));
        let sizes = Histogram::new(exponential_buckets(1.0, 2.0, 12));
        let seconds_by_method = Family::new_with_constructor(seconds);
        Self {
            calls: add(all, "calls", "Calls that have ended"),
            call_seconds: add_as(all, "call_seconds", "Time to answer", seconds_by_method),
            connections: add(all, "connections", "Open connections"),
            commit_seconds: add_as(all, "commit_seconds", "Time to commit a batch", seconds()),
            batch_size: add_as(all, "commit_batch_size", "Writes in a batch", sizes),
            events_stored: add(all, "events_stored", "Events that this engine has stored"),
            plugin_faults: add(all, "plugin_faults", "Times that a game's code failed"),
            plugins_skipped: add(all, "plugins_skipped", "Libraries that could not be loaded"),
            watchers: add(all, "watchers", "Open watches"),
            sessions: add(all, "sessions_in_memory", "Sessions held in memory"),
            store_up: add(all, "store_up", "Whether the last heartbeat reached the store"),
            stale_files: add(all, "reload_failing", "Whether changed files cannot be used"),
            registry,
        }
    }
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    add_as(registry, name, help, M::default())
}

fn add_as<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

/// Every metric, in the OpenMetrics text format.
pub(crate) fn render() -> Result<String, std::fmt::Error> {
    let mut page = String::new();
    text::encode(&mut page, &METRICS.registry).map(|()| page)
}

pub(crate) fn reload_failing(files: &'static str, failing: bool) {
    METRICS.stale_files.get_or_create(&[("files", files)]).set(failing.into());
}

pub(crate) fn store_up(is_up: bool) {
    METRICS.store_up.set(is_up.into());
}

pub(crate) fn connection() -> Counted {
    Counted::new(&METRICS.connections)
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
