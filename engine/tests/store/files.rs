//! Which files a SQLite store opens.

use rusqlite::Connection;

use crate::fixtures::*;

#[tokio::test]
async fn a_file_that_is_in_use_too_new_or_foreign_is_refused() {
    let place = TestStore::sqlite();
    let store = place.open().await;
    assert_says(&refusal(&place.setting).await, "another engine is using it");
    store.close().await;

    let file = Connection::open(place.sqlite_file()).unwrap();
    file.pragma_update(None, "user_version", 99).unwrap();
    assert_says(&refusal(&place.setting).await, "format 99");
    file.pragma_update(None, "application_id", 1).unwrap();
    assert_says(&refusal(&place.setting).await, "another program's database");
}
