//! Metrics and probes.

use rustix::process::Signal;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::operator::*;
use crate::support::*;
use crate::wire::{framed, open_call};

fn probes(engine: &Process) -> [u16; 2] {
    ["/livez", "/readyz"].map(|path| get_ops_page(engine, path).status)
}

#[tokio::test]
async fn calls_are_counted_by_method_and_by_how_they_end() {
    let engine = launch().start();
    let client = engine.client();
    let table = client.start(NOUGHTS).await;
    let watch = client.watch(&table, &table.owner, None).await;
    drop(client.watch(&table, &table.owner, None).await);
    let cancelled = async || call_count(&engine, "WatchSession", "CANCELLED") == 1.0;
    eventually("the dropped watch is counted", cancelled).await;
    client.submit(table.submit(1, "a1")).await.unwrap_err();
    client.play(&table, &QUICK_WIN).await;
    watch.rest().await;

    assert_eq!(call_count(&engine, "SubmitMove", "OK"), 5.0);
    assert_eq!(call_count(&engine, "SubmitMove", "FAILED_PRECONDITION"), 1.0);
    assert_eq!(call_count(&engine, "WatchSession", "OK"), 1.0);
    assert_eq!(metric(&engine, r#"parlor_call_seconds_count{method="SubmitMove"}"#), 6.0);
    assert!(metric(&engine, r#"parlor_call_seconds_sum{method="SubmitMove"}"#) > 0.0);
    assert_eq!(metric(&engine, "parlor_connections"), 1.0);
}

#[tokio::test]
async fn the_store_the_sessions_and_the_process_are_measured() {
    let engine = launch_on(TestStore::sqlite()).start();
    let client = engine.client();
    let table = client.start(NOUGHTS).await;
    let watch = client.watch(&table, &table.owner, None).await;
    let version = client.play(&table, &["a1", "b1"]).await.version;
    assert_eq!(metric(&engine, "parlor_events_stored_total"), version as f64);
    assert_eq!(metric(&engine, "parlor_sessions_in_memory"), 1.0);
    assert_eq!(metric(&engine, "parlor_watchers"), 1.0);
    assert!(metric(&engine, "parlor_commit_seconds_count") >= 3.0);
    assert!(metric(&engine, "parlor_commit_batch_size_sum") >= 3.0);
    drop(watch);
    eventually("the watcher is gone", async || metric(&engine, "parlor_watchers") == 0.0).await;
    let has_worked = async || metric(&engine, "process_cpu_seconds_total") > 0.0;
    eventually("some CPU time is counted", has_worked).await;
}

#[test]
fn the_manual_lists_every_metric_with_its_type() {
    let page = get_ops_page(&launch().start(), "/metrics").text();
    let manual = include_str!("../../../docs/operators/monitoring.md").replace("_total`", "`");
    let types = page.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split_once(' '));
    let rows: Vec<_> = types.map(|(name, kind)| format!("\n| `{name}` | {kind} |")).collect();
    assert!(!rows.is_empty() && rows.iter().all(|row| manual.contains(row)), "{rows:?}");
}

#[tokio::test]
async fn readiness_follows_the_store_and_liveness_does_not() {
    let store = TestStore::sqlite();
    let engine = launch_on(store.clone()).start();
    let mut health = HealthClient::new(engine.client().channel);
    let mut statuses = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    let mut next =
        async || in_time("a status", statuses.message()).await.unwrap().unwrap().status();
    assert_eq!(next().await, ServingStatus::Serving);

    let lock = store.hold_commits();
    assert_eq!((next().await, probes(&engine)), (ServingStatus::NotServing, [200, 503]));
    drop(lock);
    assert_eq!((next().await, probes(&engine)), (ServingStatus::Serving, [200, 200]));
}

#[tokio::test]
async fn callers_cannot_make_up_labels() {
    let engine = launch().start();
    let client = engine.client();
    for path in ["/parlor.v1.GameService/Invented", "/Invented/GetGame", "/"] {
        let answer = open_call(&client, path, Default::default()).1;
        assert_eq!(answer.await.unwrap_err().code(), Code::Unimplemented);
    }
    client.call(new_session("Invented")).await.unwrap_err();
    assert_eq!(call_count(&engine, "unknown", "UNIMPLEMENTED"), 3.0);
    assert!(!get_ops_page(&engine, "/metrics").text().to_lowercase().contains("invented"));
}

#[tokio::test]
async fn a_draining_engine_is_live_but_not_ready_and_finishes_its_calls() {
    let mut engine = launch().args(["--drain-timeout", "90s"]).start();
    let client = engine.client();
    let mut health = HealthClient::new(client.channel.clone());
    let mut statuses = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(statuses.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    assert_eq!(probes(&engine), [200, 200]);

    let request = framed(&new_session(NOUGHTS)).into();
    let (unfinished, answer) =
        open_call(&client, "/parlor.v1.SessionService/CreateSession", request);
    let answer = tokio::spawn(answer);
    tokio::task::yield_now().await;
    // The engine accepts streams in order, so it has received the call above once this one is
    // answered.
    cheap_call(&client).await.unwrap();
    engine.signal(Signal::TERM);
    assert_eq!(statuses.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!(probes(&engine), [200, 503]);

    drop(unfinished);
    answer.await.unwrap().unwrap();
    assert!(tokio::task::spawn_blocking(move || engine.wait().success()).await.unwrap());
}

#[tokio::test]
async fn a_health_watch_of_an_unknown_service_says_so_and_stays_open_until_the_engine_stops() {
    use tonic_health::pb::health_check_response::ServingStatus;
    use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

    let engine = launch().start();
    let mut health = HealthClient::new(engine.client().channel);
    let request = HealthCheckRequest { service: "nothing".into() };
    assert_eq!(health.check(request.clone()).await.unwrap_err().code(), tonic::Code::NotFound);
    let mut statuses = health.watch(request).await.unwrap().into_inner();
    assert_eq!(statuses.message().await.unwrap().unwrap().status(), ServingStatus::ServiceUnknown);
    assert_eq!(call_count(&engine, "Watch", "OK"), 0.0);
    engine.signal(rustix::process::Signal::TERM);
    assert_eq!(in_time("the end", statuses.message()).await.unwrap(), None);
}
