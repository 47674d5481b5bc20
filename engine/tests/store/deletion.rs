//! `store delete`, and what a deletion leaves behind.

use std::fs;

use futures_util::{StreamExt, stream};
use tonic::Code;

use crate::commands::*;
use crate::fixtures::*;

on_every_store!(
    durable: only_the_selected_sessions_are_deleted_and_only_when_confirmed,
    the_commits_of_a_damaged_session_are_found_in_a_large_store,
    commits_beyond_a_broken_link_are_erased_too,
);

async fn only_the_selected_sessions_are_deleted_and_only_when_confirmed(store: TestStore) {
    let launch = store.launch();
    let add_key =
        launch.clone().args(["keys", "create", "acme"]).env("PARLOR_API_KEYS", "keys.txt");
    let key = String::from_utf8(add_key.command().output().unwrap().stdout).unwrap();
    let mut engine = launch.args(["--api-keys", "keys.txt", "--allow-anonymous"]).start();
    let anonymous = engine.client();
    let acme = anonymous.with_header("authorization", &format!("Bearer {}", key.trim()));
    let (ended, in_play) = (finished_session(&acme).await, acme.start(NOUGHTS).await);
    let (first, second) = (finished_session(&anonymous).await, finished_session(&anonymous).await);
    let delete = |arguments: &[&str]| store.command("delete", arguments);

    assert_says(&delete(&["--anonymous"]).unwrap_err(), "would delete 2 sessions");
    let dry_run = delete(&["--anonymous", "--dry-run"]).unwrap();
    assert_eq!(dry_run, format!("{}\n{}\nWould delete 2 sessions\n", first.id, second.id));
    // So the store is after the clock has been a day ahead, and has been put right.
    store.run_sql("UPDATE store SET set_back = 86400000").await;
    assert_says(&delete(&["--ended-before", "1h", "-y"]).unwrap(), "Deleted 0");
    assert_says(&delete(&[&first.id, "no-such-id", "-y"]).unwrap_err(), "no session");
    assert_says(&delete(&[&first.id, "--tenant", "acme", "-y"]).unwrap(), "Deleted 0");
    assert_says(&delete(&[&in_play.id, "-y"]).unwrap_err(), "--in-play");
    assert_eq!(listed(&anonymous).await.len(), 2);

    assert_says(&delete(&[&first.id, "-y"]).unwrap(), "Deleted 1 session");
    assert_eq!(listed(&anonymous).await, [&*second.id]);
    let read = anonymous.call(first.get(&first.owner)).await;
    assert_refused(read, Code::NotFound, "SESSION_NOT_FOUND");
    anonymous.call(first.delete()).await.unwrap();
    assert_says(&delete(&["--tenant", "acme", "-y"]).unwrap(), "kept 1 session in play");
    assert_eq!(listed(&acme).await, [&*in_play.id]);
    assert_refused(acme.call(ended.get("")).await, Code::NotFound, "SESSION_NOT_FOUND");
    delete(&["--tenant", "acme", "--in-play", "-y"]).unwrap();
    assert_refused(acme.submit(in_play.submit(0, "a1")).await, Code::NotFound, "SESSION_NOT_FOUND");

    engine.kill();
    assert_says(&delete(&["--ended-before", "2999-01-01", "-y"]).unwrap(), "Deleted 1 session");
    assert_eq!(store.number("SELECT count(*) FROM commits WHERE version > 0").await, 0);
    assert_eq!(store.number("SELECT count(*) FROM tags").await, 0);
    store.command("check", &[]).unwrap();
}

async fn the_commits_of_a_damaged_session_are_found_in_a_large_store(test_store: TestStore) {
    const OTHERS: u64 = 45_000;
    let store = test_store.open().await;
    let key = store.must_create(session("damaged")).await;
    let earlier_commits = (1..OTHERS).map(|version| (version, commit(version))).collect();
    store.must_create(NewSession { earlier_commits, head: head(OTHERS), ..session("long") }).await;
    for version in 1..100 {
        store.must_append(next_commit(key, version, version + 1)).await;
    }
    store.must_delete(Deletion { expected_version: None, ..deletion(key, 0) }).await;
    eventually("the sweep has ended", async || {
        store.purge(Timestamp(0)).await.unwrap();
        test_store.number("SELECT count(*) FROM sweeps").await == 0
    })
    .await;
    assert_eq!(test_store.number("SELECT count(*) FROM commits").await, OTHERS as i64 + 1);
    assert_says(&read_feed(&store, &mut Cursor::default()).await.join(" "), "damaged gone");
}

async fn commits_beyond_a_broken_link_are_erased_too(test_store: TestStore) {
    let store = test_store.open().await;
    let key = store.must_create(session("broken")).await;
    store.must_append(next_commit(key, 1, 2)).await;
    store.must_append(next_commit(key, 2, 3)).await;
    test_store.run_sql("DELETE FROM commits WHERE version = 2").await;
    store.must_delete(deletion(key, 3)).await;
    store.purge(Timestamp(0)).await.unwrap();
    assert_eq!(test_store.number("SELECT count(*) FROM commits WHERE version > 0").await, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_deleted_session_leaves_the_sqlite_file_and_its_log() {
    const SESSIONS: usize = 100;
    let store = TestStore::sqlite();
    let engine = store.launch().start();
    let client = engine.client();
    let play = async |number: usize| {
        let mut request = open_seats(NOUGHTS, &[false, true]);
        request.seats[0].name = format!("secret-{number}-host");
        request.labels = strings(&[("note", &"x".repeat(number * 37 % 700))]);
        let table = client.create(request).await;
        client.call(table.join(&format!("secret-{number}-name"))).await.unwrap();
        client.call(table.abort()).await.unwrap();
        table
    };
    let tables: Vec<_> = stream::iter(0..SESSIONS).map(play).buffered(16).collect().await;
    let names_in_files = || {
        let files = [store.sqlite_file(), store.sqlite_file().with_extension("db-wal")];
        let bytes = files.map(|file| fs::read(file).unwrap()).concat();
        let text = String::from_utf8_lossy(&bytes);
        let number = |after: &str| after.split('-').next()?.parse::<usize>().ok();
        text.split("secret-").filter_map(number).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(names_in_files().len(), SESSIONS);

    // This order makes SQLite move the remaining rows between pages.
    let order = (0..SESSIONS).map(|step| step * 77 % SESSIONS);
    for number in order.filter(|number| number % 10 != 0) {
        client.call(tables[number].delete()).await.unwrap();
    }
    let kept = (0..SESSIONS).step_by(10);
    eventually("the names are gone", async || names_in_files().into_iter().eq(kept.clone())).await;
}
