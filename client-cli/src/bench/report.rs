//! Prints a benchmark's results.

use serde_json::json;

use super::run::Run;
use crate::failure::Result;
use crate::output::{Output, text};

pub fn print_all_open(run: &Run, output: &Output) -> Result<()> {
    let (sessions, connections) = (run.options.sessions as usize, run.connections());
    let watchers = sessions * run.watchers();
    let text =
        format!("All open: {sessions} sessions, {watchers} watchers, {connections} connections.");
    output.print(
        &text,
        || json!({ "sessions": sessions, "watchers": watchers, "connections": connections }),
    )
}

pub fn print_results(run: &Run, output: &Output) -> Result<()> {
    let (options, counters) = (&run.options, run.counters.borrow());
    let seconds = run.window().as_secs_f64();
    let rate = counters.measured_moves as f64 / seconds;
    let latencies = Some(&counters.latency_micros).filter(|latencies| !latencies.is_empty());
    let [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1.0]
        .map(|quantile| latencies.map(|all| all.value_at_quantile(quantile) as f64 / 1000.0));
    let shown = |time: Option<f64>| time.map_or("none".into(), |time| format!("{time:.2} ms"));
    let asked = options.rate.map(|rate| format!(" of {rate} asked for")).unwrap_or_default();
    let rows = [
        ("Game", run.game_id.clone()),
        ("Sessions", format!("{} at once, {} in all", options.sessions, counters.sessions_created)),
        ("Connections", run.connections().to_string()),
        ("Moves", format!("{}, with the warm-up", counters.moves)),
        ("Moves a second", format!("{rate:.0}{asked}")),
        ("Latency p50", shown(p50)),
        ("Latency p90", shown(p90)),
        ("Latency p99", shown(p99)),
        ("Latency max", shown(max)),
    ];
    output.print(&text::table(rows.map(|(name, value)| [name.to_owned(), value])), || {
        json!({
            "game_id": run.game_id,
            "transport": options.transport,
            "detail": options.detail,
            "sessions": options.sessions,
            "spectators": options.spectators,
            "connections": run.connections(),
            "rate": options.rate,
            "seconds": seconds,
            "sessions_created": counters.sessions_created,
            "moves": counters.moves,
            "moves_per_second": rate,
            "p50_ms": p50,
            "p90_ms": p90,
            "p99_ms": p99,
            "max_ms": max,
        })
    })
}
