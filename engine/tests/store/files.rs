//! The files that a SQLite store refuses to open.

use rusqlite::Connection;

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
