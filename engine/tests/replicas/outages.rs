//! What callers and probes see while the database is unreachable, and when it is back.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tonic::Code;

use crate::clients::with_clock;
use crate::harness::Cluster;
use crate::support::pb::event::Kind;
use crate::support::*;

fn probe_passes(engine: &Process, path: &str) -> bool {
    let line = engine.log.wait_for("metrics and probes on ");
    let mut socket = TcpStream::connect(line.rsplit(' ').next().unwrap()).unwrap();
    write!(socket, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    let mut reply = String::new();
    socket.read_to_string(&mut reply).unwrap();
    reply.split(' ').nth(1) == Some("200")
}

async fn until_readiness_is(cluster: &Cluster, is_ready: bool) {
    for engine in &cluster.engines {
        eventually("readiness follows", async || probe_passes(engine, "/readyz") == is_ready).await;
        assert!(probe_passes(engine, "/livez"));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn calls_are_refused_while_the_database_is_down_and_play_resumes_by_itself() {
    let mut cluster = Cluster::start();
    let (a, b) = (cluster.client(0), cluster.client(1));
    let table = a.start(NOUGHTS).await;
    let mut watch = b.watch(&table, &table.owner, Some(0)).await;
    // Let the watch catch up first. If it were still reading the log when the database stops, it
    // would be ended.
    let mut seen = watch.until(table.created.version).await;

    cluster.postgres.crash();
    until_readiness_is(&cluster, false).await;
    // The database stays down until this test restarts it, so these calls must fail without waiting
    // for it.
    let (code, why) = (Code::Unavailable, "STORE_UNAVAILABLE");
    assert_refused(a.call(table.get(&table.owner)).await, code, why);
    let refusal = a.call(table.get(&table.owner)).await.unwrap_err();
    assert_eq!(refusal.message(), "the store failed", "the cause may name hosts and users");
    assert_refused(a.call(table.submit(0, "a1")).await, code, why);
    assert_refused(a.call(new_session(NOUGHTS)).await, code, why);
    assert_refused(a.call(pb::ListSessionsRequest::default()).await, code, why);
    assert_refused(a.call(table.watch(&table.owner, None)).await, code, why);
    assert!(!a.call(pb::ListGamesRequest::default()).await.unwrap().games.is_empty());

    cluster.postgres.restart();
    until_readiness_is(&cluster, true).await;
    assert_eq!(a.play(&table, &QUICK_WIN).await.winners, [0]);
    seen.extend(watch.rest().await);
    assert_eq!(seen, a.history(&table, &table.owner).await);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_clock_gets_an_outage_back_once_however_many_replicas_saw_it() {
    let mut cluster = Cluster::start();
    let client = cluster.client(0);
    let table = client.create(with_clock(new_session(NOUGHTS), Duration::from_secs(3600))).await;
    cluster.postgres.freeze().await;
    // It takes the engines longer than `outage_after` to give up on a database that hangs.
    until_readiness_is(&cluster, false).await;
    assert_refused(client.call(new_session(NOUGHTS)).await, Code::Unavailable, "STORE_UNAVAILABLE");
    cluster.postgres.thaw();
    until_readiness_is(&cluster, true).await;

    let [a, b, c] = [0, 1, 2].map(|index| cluster.client(index));
    tokio::join!(a.get(&table, ""), b.get(&table, ""), c.get(&table, ""));
    let kinds = a.history(&table, "").await.into_iter().filter_map(|step| step.event?.kind);
    assert_eq!(kinds.filter(|kind| matches!(kind, Kind::TimeGivenBack(_))).count(), 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_watcher_gets_every_event_when_no_notification_arrives() {
    let cluster = Cluster::start();
    cluster.proxy.controls.loses_notifications.store(true, Ordering::SeqCst);
    let (a, b) = (cluster.client(0), cluster.client(1));
    let table = a.start(NOUGHTS).await;
    let watch = b.watch(&table, &table.owner, Some(0)).await;
    a.play(&table, &QUICK_WIN).await;
    assert_eq!(watch.rest().await, a.history(&table, &table.owner).await);
}

/// After a crash, PostgreSQL reuses the ids of transactions that wrote nothing, such as
/// notifications. No engine runs before the crash here, because any write would make those ids
/// durable.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_cursor_from_just_before_a_crash_skips_nothing_after_it() {
    let mut postgres = Postgres::start_with(&["wal_writer_delay=10s"], &[]);
    let test_store = postgres.store();
    let (store, sql) = (test_store.open().await, test_store.connect().await);
    let notifications = "BEGIN; NOTIFY anyone; COMMIT;".repeat(100);
    sql.batch_execute(&notifications).await.unwrap();
    let present = store.current_cursor().await.unwrap();
    sql.batch_execute(&notifications).await.unwrap();
    let later = store.changes("", &present, 10).await.unwrap().unwrap().cursor;
    postgres.crash();
    postgres.restart();

    test_store.serve().await.start(NOUGHTS).await;
    let store = test_store.open().await;
    for cursor in [present, later] {
        let changes = store.changes("", &cursor, 10).await.unwrap();
        assert_eq!(changes.expect("the cursor is still good").sessions.len(), 1);
    }
}
