//! `ListChanges`: the feed as a single call.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use parlor_proto::v1::ListChangesRequest as Changes;
use tonic::Code;

use crate::feed::{next, open, with_two_tenants};
use crate::support::*;

on_every_store!(a_call_waits_for_a_change_and_shares_cursors_with_the_stream);

fn after(cursor: &str, seconds: i64) -> Changes {
    let wait = Some(prost_types::Duration { seconds, nanos: 0 });
    Changes { cursor: cursor.into(), wait, from_now: false }
}

fn versions(reply: &pb::ListChangesResponse) -> Vec<(u64, bool)> {
    reply.changes.iter().map(|it| (it.session.as_ref().unwrap().version, it.deleted)).collect()
}

async fn a_call_waits_for_a_change_and_shares_cursors_with_the_stream(store: TestStore) {
    let (engine, [acme, other]) = with_two_tenants(store.launch());
    let table = acme.start(NOUGHTS).await;
    other.start(NOUGHTS).await;
    let first = acme.call(after("", 60)).await.unwrap();
    assert_eq!(versions(&first), [(2, false)]);
    for request in [after(&first.cursor, 0), Changes { from_now: true, ..after("", 0) }] {
        assert_eq!(versions(&acme.call(request).await.unwrap()), []);
    }
    let (waited, _) = tokio::join!(acme.call(after(&first.cursor, 60)), acme.play(&table, &["b2"]));
    assert_eq!(versions(&waited.unwrap()), [(3, false)]);

    let streamed = next(&mut open(&acme, &first.cursor, false).await.unwrap()).await;
    assert_eq!(streamed.session.unwrap().version, 3);
    acme.call(table.abort()).await.unwrap();
    acme.call(table.delete()).await.unwrap();
    assert_eq!(versions(&acme.call(after(&streamed.cursor, 60)).await.unwrap()), [(4, true)]);

    assert_refused(acme.call(after("AAAA", 0)).await, Code::InvalidArgument, "INVALID_CURSOR");
    for seconds in [-1, i64::MIN] {
        assert_refused(acme.call(after("", seconds)).await, Code::InvalidArgument, "INVALID_FIELD");
    }
    let keyless = engine.client().call(after("", 0)).await;
    assert_refused(keyless, Code::Unauthenticated, "API_KEY_NEEDED");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wait_ends_without_an_error_before_the_calls_deadline() {
    let (_engine, [acme, _]) = with_two_tenants(TestStore::memory().launch());
    let reply = acme.with_header("grpc-timeout", "3S").call(after("", 60)).await.unwrap();
    assert!(reply.changes.is_empty() && !reply.cursor.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn waiting_calls_count_as_watchers_and_end_without_an_error_at_shutdown() {
    let limits = ["--max-watchers", "16", "--max-calls-in-flight", "4"];
    let (mut engine, [acme, _]) = with_two_tenants(TestStore::memory().launch().args(limits));
    let (finished, mut outcomes) = tokio::sync::mpsc::unbounded_channel();
    let poll = || {
        let (acme, finished) = (acme.clone(), finished.clone());
        tokio::spawn(async move { finished.send(acme.call(after("", 60)).await) });
    };
    // More wait than there may be calls, until one is refused as a watcher too many.
    let mut waiting = 0;
    eventually("the watchers are used up", async || {
        poll();
        waiting += 1;
        let Ok(outcome) = outcomes.try_recv() else { return false };
        waiting -= 1;
        outcome.unwrap_err().message().ends_with("(max_watchers)")
    })
    .await;
    let list = async || acme.call(pb::ListSessionsRequest::default()).await.is_ok();
    eventually("another call is served", list).await;

    assert!(engine.terminate().success());
    let mut answered = 0;
    for _ in 0..waiting {
        answered += usize::from(outcomes.recv().await.unwrap().is_ok());
    }
    assert_eq!(answered, 12);
}

#[tokio::test(flavor = "multi_thread")]
async fn replies_of_large_sessions_fit_a_stock_client_and_leave_none_out() {
    let (_engine, [acme, _]) = with_two_tenants(TestStore::memory().launch());
    let labels = (0..32).map(|key| (key.to_string(), "\u{1F3B2}".repeat(1000))).collect();
    let create = pb::CreateSessionRequest { labels, ..new_session(NOUGHTS) };
    let tables = join_all((0..40).map(|_| acme.create(create.clone()))).await;
    let mut unseen: BTreeSet<_> = tables.into_iter().map(|table| table.id).collect();
    let mut cursor = String::new();
    while !unseen.is_empty() {
        let reply = acme.call(after(&cursor, 0)).await.unwrap();
        assert!(!reply.changes.is_empty());
        assert!(reply.changes.into_iter().all(|it| unseen.remove(&it.session.unwrap().id)));
        assert!(reply.more || unseen.is_empty());
        cursor = reply.cursor;
    }
    assert!(!acme.call(after(&cursor, 0)).await.unwrap().more);
}
