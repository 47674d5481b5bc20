//! What happens when the SQLite file is slow, full, in use, or another program's.

use std::fs;
use std::time::Duration;

use rusqlite::Connection;
use tokio::time::timeout;
use tonic::Code;

use crate::support::*;
use crate::{assert_says, moves_in, with_request_id};

#[tokio::test(flavor = "multi_thread")]
async fn a_call_cancelled_mid_commit_is_finished_or_dropped_whole() {
    const A_WHILE: Duration = Duration::from_millis(200);
    let store = TestStore::sqlite();
    let mut engine = store.launch().start();
    let client = engine.client();
    let table = client.start(NOUGHTS).await;
    let mut watch = client.watch(&table, &table.owner, None).await;
    watch.next().await;

    let commit_lock = store.hold_commits();
    let request = with_request_id(table.submit(0, "b2"));
    assert!(timeout(A_WHILE, client.submit(request.clone())).await.is_err(), "answered unstored");
    assert!(timeout(A_WHILE, watch.next()).await.is_err(), "streamed unstored");
    drop(commit_lock);

    // Commits happen in order, so after this one the cancelled one has been either stored or
    // dropped.
    client.start(NOUGHTS).await;
    let in_memory = client.get(&table, &table.owner).await;
    if in_memory.version > table.created.version {
        assert_eq!(watch.next().await.session.as_ref(), Some(&in_memory));
    }
    engine.restart();
    let client = engine.client();
    assert_eq!(client.get(&table, &table.owner).await, in_memory);
    client.submit(request).await.unwrap();
    assert_eq!(moves_in(&client.history(&table, &table.owner).await), ["b2"]);
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn on_a_full_disk_writes_fail_and_reads_go_on_until_there_is_room() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

    let store = TestStore::sqlite();
    let mut engine = store.launch().start();
    let client = engine.client();
    let create = pb::CreateSessionRequest { public: true, ..new_session(NOUGHTS) };
    let table = client.create(create.clone()).await;
    let watch = client.watch(&table, &table.owner, Some(0)).await;
    let before = client.play(&table, &QUICK_WIN[..2]).await;

    let original_limit = getrlimit(Resource::Fsize);
    let log_size = fs::metadata(store.sqlite_file().with_extension("db-wal")).unwrap().len();
    // Room for part of a page, so that the failed commit leaves a torn write behind.
    let full = Rlimit { current: Some(log_size + 100), ..original_limit };
    prlimit(Some(engine.pid()), Resource::Fsize, full).unwrap();
    let request = with_request_id(table.submit(0, QUICK_WIN[2]));
    for _ in 0..3 {
        let moved = client.submit(request.clone()).await;
        assert_refused(moved, Code::Unavailable, "STORE_UNAVAILABLE");
        assert_refused(client.call(create.clone()).await, Code::Unavailable, "STORE_UNAVAILABLE");
        assert_eq!(client.get(&table, &table.tokens[1]).await, before);
        assert_eq!(moves_in(&client.history(&table, &table.owner).await), QUICK_WIN[..2]);
        assert_eq!(crate::retries::count_listed(&client).await, 1);
    }

    prlimit(Some(engine.pid()), Resource::Fsize, original_limit).unwrap();
    client.submit(request).await.unwrap();
    client.play(&table, &QUICK_WIN[3..]).await;
    let streamed = watch.rest().await;
    assert_eq!(moves_in(&streamed), QUICK_WIN);
    engine.restart();
    assert_eq!(engine.client().history(&table, &table.owner).await, streamed);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_engine_is_kept_off_the_file_under_any_name() {
    let store = TestStore::sqlite();
    let first = store.launch().start();
    let aliased = store.launch().args(["--store", "sqlite:alias.db"]);
    std::os::unix::fs::symlink(store.sqlite_file(), aliased.path("alias.db")).unwrap();
    for second in [store.launch(), aliased] {
        assert_says(&second.startup_error(), &["another engine"]);
    }
    first.client().start(NOUGHTS).await;
}

#[test]
fn a_file_that_the_engine_does_not_understand_is_refused_untouched() {
    let [newer, foreign, text] = [(); 3].map(|()| TestStore::sqlite());
    let change = |store: &TestStore, sql| {
        Connection::open(store.sqlite_file()).unwrap().execute_batch(sql).unwrap();
    };
    newer.launch().start().terminate();
    change(&newer, "PRAGMA user_version = 999");
    change(&foreign, "CREATE TABLE recipes (name)");
    fs::write(text.sqlite_file(), "Flour, eggs and milk.\n".repeat(50)).unwrap();
    for (store, cause) in
        [(newer, "use a newer engine"), (foreign, "another program"), (text, "not a database")]
    {
        let before = fs::read(store.sqlite_file()).unwrap();
        assert_says(&store.launch().startup_error(), &["parlor.db", cause]);
        assert!(fs::read(store.sqlite_file()).unwrap() == before, "{cause}");
    }
}
