//! `store backup` and `store copy`, from a SQLite store that no newer engine has opened.

use crate::fixture::{Fixture, Release};
use crate::old_client::assert_same_answers;
use crate::steps::succeed;
use crate::stores::every_unfinished_session_can_be_played_to_its_end;
use crate::support::*;

#[tokio::test]
async fn a_backup_holds_every_session() {
    for release in Release::all() {
        let target = TestStore::sqlite();
        let file = target.sqlite_file();
        assert_transfers(release.sqlite(), ["backup", file.to_str().unwrap()], &target).await;
    }
}

#[tokio::test]
async fn a_copy_to_sqlite_holds_every_session() {
    for release in Release::all() {
        let target = TestStore::sqlite();
        assert_transfers(release.sqlite(), ["copy", &target.setting], &target).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_copy_to_postgres_holds_every_session() {
    for release in Release::all() {
        let target = TestStore::postgres();
        assert_transfers(release.sqlite(), ["copy", &target.setting], &target).await;
    }
}

async fn assert_transfers(source: Fixture, [verb, to]: [&str; 2], target: &TestStore) {
    succeed(Launch::bare().args(["store", verb, &source.store.setting, to]));
    let copy = Fixture { store: target.clone(), ..source };
    let engine = copy.release.launch(&copy.store).start();
    let client = engine.client();
    // Not the feed, since a copy refuses the original's cursors.
    for topic in ["logs", "reads", "retries", "lists"] {
        assert_same_answers(&copy, &client, topic).await;
    }
    every_unfinished_session_can_be_played_to_its_end(&copy, &client).await;
}
