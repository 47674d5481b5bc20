//! `grpc-timeout`, sent by a client that does not enforce it itself.

use tonic::Code::DeadlineExceeded;

use crate::operator::*;
use crate::support::*;
use crate::wire::{call, connect, framed, read};

const SOON: [(&str, &str); 1] = [("grpc-timeout", "500m")];
const SUBMIT: &str = "/parlor.v1.SessionService/SubmitMove";

#[tokio::test]
async fn a_watch_ends_at_its_deadline() {
    let engine = launch().start();
    let (table, connection) =
        (engine.client().start(NOUGHTS).await, connect(&engine, 65_535).await);
    let request = framed(&table.watch(&table.owner, None));
    let reply = call(&connection, "/parlor.v1.SessionService/WatchSession", &SOON, request).await;
    assert_refused(read::<()>(reply).await, DeadlineExceeded, "DEADLINE_EXCEEDED");
    eventually("it is gone", async || metric(&engine, "parlor_watchers") == 0.0).await;
}

#[tokio::test]
async fn a_write_is_answered_at_its_deadline_and_is_finished_only_if_it_had_begun() {
    let store = TestStore::sqlite();
    let engine = launch_on(store.clone()).start();
    let (client, connection) = (engine.client(), connect(&engine, 65_535).await);
    let table = client.start(NOUGHTS).await;
    let mut watch = client.watch(&table, &table.owner, Some(table.created.version)).await;
    let lock = store.hold_commits();
    for (timeout, text) in [([("grpc-timeout", "0n")], "a1"), (SOON, "b2")] {
        let reply = call(&connection, SUBMIT, &timeout, framed(&table.submit(0, text))).await;
        assert_refused(read::<()>(reply).await, DeadlineExceeded, "DEADLINE_EXCEEDED");
    }
    drop(lock);
    let moved = watch.next().await.event.unwrap().kind.unwrap();
    assert!(matches!(moved, pb::event::Kind::Moved(it) if it.r#move == "b2"));
}
