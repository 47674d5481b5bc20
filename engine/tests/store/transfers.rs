//! `store copy` and `store backup`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::fixtures::*;

on_every_store!(durable: a_copy_keeps_tokens_requests_and_games_in_play);

/// Runs `parlor-engine store`, and returns why it failed.
fn run_store_command(arguments: [&str; 3]) -> std::result::Result<(), String> {
    let output = Launch::bare().args(["store"]).args(arguments).command().output().unwrap();
    output.status.success().then_some(()).ok_or(String::from_utf8(output.stderr).unwrap())
}

async fn a_copy_keeps_tokens_requests_and_games_in_play(target: TestStore) {
    let source = TestStore::sqlite();
    let copy = || run_store_command(["copy", &source.setting, &target.setting]);
    let mut engine = source.launch().start();
    let client = engine.client();
    let (request_id, labels) = (unique_id(), strings(&[("round", "1")]));
    let create =
        pb::CreateSessionRequest { request_id, labels, public: true, ..new_session(NOUGHTS) };
    let table = client.create(create.clone()).await;
    let first = pb::SubmitMoveRequest { request_id: unique_id(), ..table.submit(0, QUICK_WIN[0]) };
    let moved = client.submit(first.clone()).await.unwrap();
    let gone = client.start(NOUGHTS).await;
    client.call(gone.abort()).await.unwrap();
    let deleted = client.call(gone.delete()).await.unwrap();
    let list = pb::ListSessionsRequest { labels: create.labels.clone(), ..Default::default() };
    let listed = client.call(list.clone()).await.unwrap();
    assert_eq!(listed.sessions.len(), 1);

    assert_says(&copy().unwrap_err(), "another engine is using it");
    engine.kill();
    copy().unwrap();
    assert_says(&copy().unwrap_err(), "already");

    let engine = target.launch().start();
    let client = engine.client();
    assert_eq!(client.call(list).await.unwrap(), listed);
    assert_eq!(client.create(create).await, table);
    assert_eq!(client.submit(first).await.unwrap(), moved);
    assert_eq!(client.call(gone.delete()).await.unwrap(), deleted);
    assert_eq!(client.play(&table, &QUICK_WIN[1..]).await.winners, [0]);
    client.start(NOUGHTS).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_copy_that_fails_leaves_nothing_and_can_be_run_again() {
    let (source, target) = (TestStore::sqlite(), TestStore::postgres());
    let copy = || run_store_command(["copy", &source.setting, &target.setting]);
    let store = source.open().await;
    store.must_create(session("a")).await;
    let last = store.must_create(session("b")).await;
    store.must_delete(deletion(last, 1)).await;
    store.purge(Timestamp(100)).await.unwrap();
    store.close().await;

    // PostgreSQL refuses this row, which comes after the sessions and their logs.
    let file = rusqlite::Connection::open(source.sqlite_file()).unwrap();
    file.execute("INSERT INTO heartbeats VALUES (?, 1, 1)", ["\0"]).unwrap();
    assert_says(&copy().unwrap_err(), "invalid byte sequence");
    assert!(target.connect().await.query("TABLE store", &[]).await.is_err());
    file.execute("DELETE FROM heartbeats", []).unwrap();

    let running = target.open().await;
    assert_says(&copy().unwrap_err(), "an engine is using the target");
    running.close().await;
    eventually("the copy is accepted", async || copy().is_ok()).await;
    let store = target.open().await;
    assert!(store.must_create(session("c")).await > last);
    assert_eq!(read_feed(&store, &mut Cursor::default()).await, ["a@1", "c@1"]);
}

#[tokio::test]
async fn a_backup_of_a_running_engine_is_private_and_whole() {
    let (live, backup) = (TestStore::sqlite(), TestStore::sqlite());
    let engine = live.launch().start();
    let table = engine.client().start(NOUGHTS).await;
    let before = engine.client().play(&table, &QUICK_WIN[..2]).await;
    let file = backup.sqlite_file();
    let back_up = || run_store_command(["backup", &live.setting, file.to_str().unwrap()]);
    back_up().unwrap();
    engine.client().play(&table, &QUICK_WIN[2..]).await;
    assert_says(&back_up().unwrap_err(), "already exists");

    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let libraries = |store: &TestStore| {
        fs::read_dir(store.sqlite_file().with_added_extension("libraries")).unwrap().count()
    };
    assert_eq!(libraries(&backup), libraries(&live));
    assert_eq!(backup.serve().await.get(&table, &table.tokens[1]).await, before);
}

#[test]
fn a_source_that_is_no_store_is_refused_and_nothing_is_created() {
    let (source, target) = (TestStore::sqlite(), TestStore::sqlite());
    for verb in ["copy", "backup"] {
        let open_error =
            |source: &str| run_store_command([verb, source, &target.setting]).unwrap_err();
        _ = fs::remove_file(source.sqlite_file());
        assert_says(&open_error(&source.setting), "No such file");
        assert_says(&open_error("postgres://ann:secret@127.0.0.1/games"), "pg_dump");
        assert!(!open_error("postgres://ann:secret/games").contains("secret"));
        fs::write(source.sqlite_file(), "Dear diary, ".repeat(100)).unwrap();
        assert_says(&open_error(&source.setting), "not a database");
        assert!(!target.sqlite_file().exists());
    }
}
