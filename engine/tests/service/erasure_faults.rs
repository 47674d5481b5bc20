//! `ErasePlayer` with damaged sessions, a killed engine, and a reader that holds SQLite's log.

use futures_util::{StreamExt, stream};
use tonic::Code;

use crate::assert_says;
use crate::feed::with_two_tenants;
use crate::sql::key_of;
use crate::support::*;

on_every_store!(
    durable: damaged_sessions_are_named_and_can_be_deleted_or_set_aside,
    an_erasure_that_is_killed_is_finished_by_repeating_it,
);

const REWRITTEN: &str = "SELECT count(*) FROM heads WHERE revision > 0";

async fn damaged_sessions_are_named_and_can_be_deleted_or_set_aside(store: TestStore) {
    let (_engine, [acme, other]) = with_two_tenants(store.launch());
    let damaged = async |client: &Client, request| {
        let table = client.create(request).await;
        let version = client.call(table.abort()).await.unwrap().session.unwrap().version;
        let last = format!("session = {} AND version = {version}", key_of(&table.id));
        store.edit("commits", "data", &last, |bytes| bytes[3] ^= 1).await;
        table
    };
    let deleted = damaged(&acme, ERASED.against(OPPONENT)).await;
    let set_aside = damaged(&acme, ERASED.against(OPPONENT)).await;
    let unrelated = damaged(&acme, OPPONENT.against(OPPONENT)).await;
    let foreign = damaged(&other, ERASED.against(OPPONENT)).await;
    let sound = acme.create(ERASED.against(OPPONENT)).await;
    let summary = format!("id = '{}'", sound.id);
    store.edit("sessions", "summary", &summary, |bytes| bytes[3] ^= 1).await;

    let message = assert_refused(acme.erase(ERASED).await, Code::DataLoss, "DATA_LOSS");
    assert_says(&message, &[&deleted.id, &set_aside.id]);
    assert!(!message.contains(&sound.id) && !ERASED.is_in(&message));
    assert!(!ERASED.is_in(&acme.get(&sound, "").await));

    acme.call(deleted.delete()).await.unwrap();
    store.must_run(&["set-aside", "--all-damaged"]);
    acme.erase(ERASED).await.unwrap();
    for (table, is_kept) in [(set_aside, false), (unrelated, true), (foreign, true)] {
        let rows = format!("SELECT count(*) FROM set_aside WHERE id = '{}'", table.id);
        assert_eq!(store.number(&rows).await > 0, is_kept);
    }
    other.erase(ERASED).await.unwrap();
    store.assert_erased(ERASED).await;
}

async fn an_erasure_that_is_killed_is_finished_by_repeating_it(store: TestStore) {
    const SESSIONS: usize = 600;
    let (mut engine, [acme, _]) = with_two_tenants(store.launch());
    // The labels vary in size, so that SQLite moves rows between pages.
    let create = async |number: usize| {
        let labels = strings(&[("note", &"x".repeat(number * 37 % 700))]);
        acme.create(pb::CreateSessionRequest { labels, ..ERASED.against(OPPONENT) }).await
    };
    stream::iter(0..SESSIONS).map(create).buffer_unordered(32).count().await;
    let kill = async {
        eventually("the erasure has begun", async || store.number(REWRITTEN).await > 0).await;
        engine.kill();
    };
    _ = tokio::join!(acme.erase(ERASED), kill);

    engine.restart();
    acme.at(engine.address).erase(ERASED).await.unwrap();
    assert_eq!(
        store.number("SELECT count(*) FROM heads WHERE revision = 1").await,
        SESSIONS as i64
    );
    store.assert_erased(ERASED).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_erasure_waits_for_a_reader_of_sqlites_log() {
    let store = TestStore::sqlite();
    let (_engine, [acme, _]) = with_two_tenants(store.launch());
    acme.create(ERASED.against(OPPONENT)).await;
    let backup = rusqlite::Connection::open(store.sqlite_file()).unwrap();
    backup.execute_batch("BEGIN; SELECT count(*) FROM sessions").unwrap();
    let erasure = tokio::spawn({
        let acme = acme.clone();
        async move { acme.erase(ERASED).await }
    });
    eventually("the session is rewritten", async || store.number(REWRITTEN).await > 0).await;
    for _ in 0..10 {
        acme.play(&acme.start(NOUGHTS).await, &QUICK_WIN).await;
    }
    assert!(!erasure.is_finished());
    drop(backup);
    erasure.await.unwrap().unwrap();
    store.assert_erased(ERASED).await;
}
