//! Gathers the metrics of every crate, and holds the server's own.
//! `docs/operators/monitoring.md` describes each one.
//!
//! No label takes its value from a caller, so the number of series is bounded.

mod calls;
mod process;

use std::sync::LazyLock;

pub use calls::{MethodMetrics, code_name};
use parlor_core::metrics::{GaugeGuard, seconds_histogram};
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

type Labels<const N: usize> = [(&'static str, &'static str); N];

static CALLS: LazyLock<Family<Labels<2>, Counter>> = LazyLock::new(Family::default);
static CALL_SECONDS: LazyLock<Family<Labels<1>, Histogram>> =
    LazyLock::new(|| Family::new_with_constructor(seconds_histogram));
static CONNECTIONS: LazyLock<Gauge> = LazyLock::new(Gauge::default);
static RELOAD_FAILING: LazyLock<Family<Labels<1>, Gauge>> = LazyLock::new(Family::default);

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry::default();
    registry.register_collector(Box::new(process::Process));
    let ours = registry.sub_registry_with_prefix("parlor");
    ours.register("calls", "Calls that have ended", CALLS.clone());
    ours.register("call_seconds", "Time to answer", CALL_SECONDS.clone());
    ours.register("connections", "Open connections", CONNECTIONS.clone());
    ours.register("reload_failing", "Whether changed files cannot be used", RELOAD_FAILING.clone());
    parlor_store::register_metrics(ours);
    parlor_sessions::register_metrics(ours);
    parlor_plugins::register_metrics(ours);
    registry
});

/// Every metric, in the OpenMetrics text format.
pub fn render() -> Result<String, std::fmt::Error> {
    let mut page = String::new();
    text::encode(&mut page, &REGISTRY).map(|()| page)
}

pub fn reload_failing(files: &'static str, failing: bool) {
    RELOAD_FAILING.get_or_create(&[("files", files)]).set(failing.into());
}

pub fn open_connection() -> GaugeGuard {
    GaugeGuard::new(&CONNECTIONS)
}
