//! Several engines on one PostgreSQL.

use futures_util::future::join_all;

use crate::fixtures::*;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn engines_that_start_together_share_one_store_and_cannot_deadlock() {
    let test_store = TestStore::postgres();
    let stores = join_all((0..3).map(|_| test_store.open())).await;
    let keys = join_all((0..100).map(|id| stores[0].must_create(session(&id.to_string())))).await;
    let backwards: Vec<_> = keys.iter().rev().copied().collect();
    for version in 1..10 {
        let orders = stores.iter().zip([&keys, &backwards, &keys]);
        let appends = orders.flat_map(|(store, keys)| {
            keys.iter().map(move |&key| store.append(next_commit(key, version, version + 1)))
        });
        let outcomes = join_all(appends).await.into_iter().map(|outcome| outcome.unwrap());
        assert_eq!(outcomes.filter(|&it| it == WriteOutcome::Stored).count(), keys.len());
    }
    let mut cursor = stores[1].current_cursor().await.unwrap();
    stores[0].must_create(session("last")).await;
    assert_eq!(read_feed(&stores[2], &mut cursor).await, ["last@1"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_engine_is_notified_of_the_others_commits_and_not_its_own() {
    let test_store = TestStore::postgres();
    let (here, there) = (test_store.open().await, test_store.open().await);
    let mut notifications = here.notifications();
    let mut next_notification =
        async || match in_time("a notification", notifications.recv()).await.unwrap() {
            Notification::Changed(heads) => heads.to_vec(),
            Notification::Missed => panic!("the connection was lost"),
        };
    // This is more sessions than fit in one notification.
    let mut keys = join_all((0..500).map(|id| here.must_create(session(&id.to_string())))).await;
    keys.sort();
    here.must_append(next_commit(keys[0], 1, 2)).await;
    join_all(keys[1..].iter().map(|&key| there.must_append(next_commit(key, 1, 7)))).await;
    let mut notified = Vec::new();
    while notified.len() < 499 {
        notified.extend(next_notification().await);
    }
    notified.sort();
    assert_eq!(notified, keys[1..].iter().map(|&key| (key, 7)).collect::<Vec<_>>());
    there.must_delete(deletion(keys[0], 2)).await;
    assert_eq!(next_notification().await, [(keys[0], u64::MAX)]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_slow_commit_neither_stalls_the_feed_nor_escapes_it() {
    let test_store = TestStore::postgres();
    let (store, mut cursor) = (test_store.open().await, Cursor::default());
    let slow = store.must_create(session("slow")).await;
    assert_eq!(read_feed(&store, &mut cursor).await, ["slow@1"]);

    // Write what an append would, in a transaction that stays open.
    let client = test_store.connect().await;
    let append = format!(
        "SET parlor.format = 2; BEGIN; UPDATE heads SET version = 2, last_commit = stamp(pg_current_xact_id());
         INSERT INTO commits SELECT last_commit, {}, 2, NULL, tenant, '' FROM heads",
        slow.0
    );
    client.batch_execute(&append).await.unwrap();
    join_all((0..7).map(|id| store.must_create(session(&id.to_string())))).await;
    let mut midway = store.changes(TENANT, &cursor, 2).await.unwrap().unwrap().cursor;
    assert_eq!(read_feed(&store, &mut cursor).await.len(), 7);

    client.batch_execute("COMMIT").await.unwrap();
    assert_eq!(read_feed(&store, &mut cursor).await, ["slow@2"]);
    let rest = read_feed(&store, &mut midway).await;
    assert_eq!((rest.len(), &*rest[0]), (6, "slow@2"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_store_restored_into_another_cluster_goes_on_after_its_last_commit() {
    let test_store = TestStore::postgres();
    let store = test_store.open().await;
    store.must_create(session("old")).await;
    store.close().await;
    // As if it came from a cluster that had run a billion more transactions.
    let elsewhere = "UPDATE commits SET stamp = stamp + 1e9; UPDATE store SET cluster = 1;
                     UPDATE heads SET last_commit = last_commit + 1e9";
    test_store.connect().await.batch_execute(elsewhere).await.unwrap();

    let (store, mut cursor) = (test_store.open().await, Cursor::default());
    assert_eq!(read_feed(&store, &mut cursor).await, ["old@1"]);
    store.must_create(session("new")).await;
    assert_eq!(read_feed(&store, &mut cursor).await, ["new@1"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn deleting_and_purging_leave_no_row_behind() {
    let test_store = TestStore::postgres();
    let store = test_store.open().await;
    let tags = vec![Tag { hash: [1; 16], seats: Default::default() }];
    let key = store.must_create(NewSession { tags: tags.clone(), ..session("a") }).await;
    store.must_append(next_commit(key, 1, 2)).await;
    store.must_delete(Deletion { tags, ..deletion(key, 2) }).await;
    store.purge(Timestamp(100)).await.unwrap();
    let client = test_store.connect().await;
    for table in ["sessions", "heads", "commits", "tags"] {
        assert!(client.query(&format!("TABLE {table}"), &[]).await.unwrap().is_empty(), "{table}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_newer_format_is_used_unless_it_shuts_this_engine_out() {
    let test_store = TestStore::postgres();
    test_store.open().await.close().await;
    let client = test_store.connect().await;
    let newer = "UPDATE store SET format = 99; ALTER TABLE sessions ADD extra text;
                 ALTER TABLE heads ADD extra text; ALTER TABLE commits ADD extra text";
    client.batch_execute(newer).await.unwrap();
    let store = test_store.open().await;
    store.must_append(next_commit(store.must_create(session("a")).await, 1, 2)).await;
    assert_eq!(read_feed(&store, &mut Cursor::default()).await, ["a@2"]);

    client.batch_execute("UPDATE store SET oldest_format = 98").await.unwrap();
    assert_says(&open_error(&test_store.setting).await, "format 99, and this engine knows up to");
    client.batch_execute("DROP TABLE store").await.unwrap();
    assert_says(&open_error(&test_store.setting).await, "has tables, but no store");
}
