//! What a run prints.

use serde_json::json;

use super::plan::Plan;
use crate::failure::Result;
use crate::output::{Output, text};

pub fn all_open(plan: &Plan, output: &Output) -> Result<()> {
    let (sessions, connections) = (plan.options.sessions as usize, plan.connections());
    let watchers = sessions * plan.watchers();
    let text =
        format!("All open: {sessions} sessions, {watchers} watchers, {connections} connections.");
    output.print(
        &text,
        || json!({ "sessions": sessions, "watchers": watchers, "connections": connections }),
    )
}

pub fn figures(plan: &Plan, output: &Output) -> Result<()> {
    let (options, tally) = (&plan.options, plan.tally.borrow());
    let seconds = plan.window().as_secs_f64();
    let rate = tally.measured_moves as f64 / seconds;
    let latencies = Some(&tally.latency_micros).filter(|latencies| !latencies.is_empty());
    let [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1.0]
        .map(|quantile| latencies.map(|all| all.value_at_quantile(quantile) as f64 / 1000.0));
    let shown = |time: Option<f64>| time.map_or("none".into(), |time| format!("{time:.2} ms"));
    let asked = options.rate.map(|rate| format!(" of {rate} asked for")).unwrap_or_default();
    let rows = [
        ("Game", plan.game_id.clone()),
        ("Sessions", format!("{} at once, {} in all", options.sessions, tally.sessions_created)),
        ("Connections", plan.connections().to_string()),
        ("Moves", format!("{}, with the warm-up", tally.moves)),
        ("Moves a second", format!("{rate:.0}{asked}")),
        ("Latency p50", shown(p50)),
        ("Latency p90", shown(p90)),
        ("Latency p99", shown(p99)),
        ("Latency max", shown(max)),
    ];
    output.print(&text::table(rows.map(|(name, value)| [name.to_owned(), value])), || {
        json!({
            "game_id": plan.game_id,
            "transport": options.transport,
            "sessions": options.sessions,
            "spectators": options.spectators,
            "connections": plan.connections(),
            "rate": options.rate,
            "seconds": seconds,
            "sessions_created": tally.sessions_created,
            "moves": tally.moves,
            "moves_per_second": rate,
            "p50_ms": p50,
            "p90_ms": p90,
            "p99_ms": p99,
            "max_ms": max,
        })
    })
}
