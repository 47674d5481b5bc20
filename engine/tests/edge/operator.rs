//! Helpers that act as an operator: they create API keys, and read probes and metrics.

use std::net::SocketAddr;
use std::path::Path;

use crate::support::*;
use crate::wire::{self, HttpReply};

pub const KEYS: &str = "keys.txt";

/// An engine with a memory store, and with its port for probes and metrics open.
pub fn launch() -> Launch {
    launch_on(TestStore::memory())
}

pub fn launch_on(store: TestStore) -> Launch {
    store.launch().env("PARLOR_OPS_LISTEN", "127.0.0.1:0")
}

/// An engine with a key for each of these tenants.
pub fn with_keys<const N: usize>(launch: Launch, tenants: [&str; N]) -> (Process, [String; N]) {
    let keys = tenants.map(|tenant| create_key(&launch, tenant));
    (launch.env("PARLOR_API_KEYS", KEYS).start(), keys)
}

pub fn create_key(launch: &Launch, tenant: &str) -> String {
    run_keys(&launch.path(KEYS), &["create", tenant]).unwrap().trim_end().into()
}

/// Runs `parlor-engine keys`. Returns its standard output, or its standard error if it fails.
pub fn run_keys(file: &Path, arguments: &[&str]) -> Result<String, String> {
    let launch = Launch::bare().args(["keys"]).args(arguments).env("PARLOR_API_KEYS", file);
    let output = launch.command().output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

pub fn client_with_key(engine: &Process, key: &str) -> Client {
    engine.client().with_header("authorization", &format!("Bearer {key}"))
}

/// Makes the cheapest call that is subject to keys and limits, to see whether the client is
/// admitted.
pub async fn cheap_call(client: &Client) -> Result<(), tonic::Status> {
    client.call(pb::GetGameRequest { game_id: NOUGHTS.into() }).await.map(drop)
}

/// Fetches a page from the port for probes and metrics.
pub fn get_ops_page(engine: &Process, path: &str) -> HttpReply {
    let line = engine.log.wait_for("metrics and probes on ");
    let address: SocketAddr = line.rsplit(' ').next().unwrap().parse().unwrap();
    wire::http(address, &format!("GET {path}"), &[], &[])
}

/// The value of one series, written with its labels. One that is not there yet is 0.
pub fn metric(engine: &Process, series: &str) -> f64 {
    let page = get_ops_page(engine, "/metrics").text();
    let value = page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
    value.map_or(0.0, |value| value.parse().unwrap())
}

/// How many calls of this method have ended with this code.
pub fn call_count(engine: &Process, method: &str, code: &str) -> f64 {
    metric(engine, &format!(r#"parlor_calls_total{{method="{method}",code="{code}"}}"#))
}
