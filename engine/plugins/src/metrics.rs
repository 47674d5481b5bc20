//! The metrics of this crate. `docs/operators/monitoring.md` describes each one.

use std::sync::LazyLock;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;

type GameLabel = [(&'static str, String); 1];

static FAULTS: LazyLock<Family<GameLabel, Counter>> = LazyLock::new(Family::default);
static EVICTED: LazyLock<Family<GameLabel, Counter>> = LazyLock::new(Family::default);
static SKIPPED: LazyLock<Counter> = LazyLock::new(Counter::default);

pub fn register_metrics(registry: &mut Registry) {
    registry.register("plugin_faults", "Times that a game's code failed", FAULTS.clone());
    registry.register("plugins_skipped", "Libraries that could not be loaded", SKIPPED.clone());
    registry.register("workers_evicted", "Workers stopped to free memory", EVICTED.clone());
}

/// `game` is the id of a loaded game and never a caller's text, so the number of series is bounded.
pub(crate) fn plugin_fault(game: &str) {
    FAULTS.get_or_create(&[("game", game.to_owned())]).inc();
}

pub(crate) fn worker_evicted(game: &str) {
    EVICTED.get_or_create(&[("game", game.to_owned())]).inc();
}

/// Counts a library that could not be loaded.
pub(crate) fn plugin_skipped() {
    SKIPPED.inc();
}
