//! The files that a SQLite store refuses to open, or warns of.

use std::fs;

use rusqlite::Connection;

use crate::commands::finished_session;
use crate::fixtures::*;

#[tokio::test]
async fn a_file_that_is_in_use_too_new_or_foreign_is_refused() {
    let test_store = TestStore::sqlite();
    let store = test_store.open().await;
    assert_says(&open_error(&test_store.setting).await, "another engine is using it");
    store.close().await;

    let file = Connection::open(test_store.sqlite_file()).unwrap();
    file.pragma_update(None, "user_version", 99).unwrap();
    assert_says(&open_error(&test_store.setting).await, "format 99");
    file.pragma_update(None, "application_id", 1).unwrap();
    assert_says(&open_error(&test_store.setting).await, "another program's database");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_that_has_been_cut_is_reported() {
    let store = TestStore::sqlite();
    let mut engine = store.launch().start();
    for _ in 0..10 {
        finished_session(&engine.client()).await;
    }
    engine.terminate();
    let whole = fs::read(store.sqlite_file()).unwrap();
    let cut_to = |length| fs::write(store.sqlite_file(), &whole[..length]).unwrap();

    cut_to(0);
    assert_says(&store.launch().startup_error(), "shows that it held a store");
    assert_says(&store.command("check", &[]).unwrap_err(), "it is empty");
    cut_to(whole.len() - 8192);
    assert_says(&store.launch().startup_error(), "cut short");
    let report = store.command("check", &[]).unwrap_err();
    assert_says(&report, "cut short");
    assert_says(&report, "found damage in");
    cut_to(whole.len() - whole.len() / 100);
    assert_says(&store.command("check", &[]).unwrap_err(), "cut short");
    assert_says(&store.launch().start().log.text(), "cut short");
}
