//! The feed of changed sessions reports every change.

use std::collections::HashSet;

use futures_util::future::join_all;

use crate::fixtures::*;

on_every_store!(
    the_feed_shows_a_tenant_each_change_as_it_now_stands,
    a_purge_hides_no_later_change,
    one_poll_tells_which_tenants_have_changes,
    a_reader_racing_many_writers_misses_no_last_commit,
    a_damaged_or_foreign_cursor_is_refused,
);

async fn the_feed_shows_a_tenant_each_change_as_it_now_stands(test_store: TestStore) {
    let (store, mut cursor) = (test_store.open().await, Cursor::default());
    assert!(read_feed(&store, &mut cursor).await.is_empty());
    let (a, b) = (store.must_create(session("a")).await, store.must_create(session("b")).await);
    let foreign = store.must_create(NewSession { tenant: "other".into(), ..session("x") }).await;
    for version in 1..9 {
        store.must_append(next_commit(a, version, version + 1)).await;
    }
    assert_eq!(read_feed(&store, &mut cursor).await, ["b@1", "a@9"]);
    assert_eq!(store.postpone(a, 9, Some(Timestamp(1))).await.unwrap(), WriteOutcome::Stored);
    assert!(read_feed(&store, &mut cursor).await.is_empty());

    store.must_delete(deletion(a, 9)).await;
    let mut present = store.current_cursor().await.unwrap();
    store.must_delete(deletion(foreign, 1)).await;
    store.must_append(next_commit(b, 1, 2)).await;
    assert_eq!(read_feed(&store, &mut present).await, ["b@2"]);
    assert_eq!(read_feed(&store, &mut cursor).await, ["a gone", "b@2"]);
    assert_eq!(read_feed(&store, &mut Cursor::default()).await, ["a gone", "b@2"]);
}

async fn a_purge_hides_no_later_change(test_store: TestStore) {
    let store = test_store.open().await;
    store.must_delete(deletion(store.must_create(session("a")).await, 1)).await;
    let mut cursor = store.current_cursor().await.unwrap();
    store.purge(Timestamp(100)).await.unwrap();
    store.must_create(session("b")).await;
    assert_eq!(read_feed(&store, &mut cursor).await, ["b@1"]);
    assert_eq!(read_feed(&store, &mut Cursor::default()).await, ["b@1"]);
}

async fn a_reader_racing_many_writers_misses_no_last_commit(test_store: TestStore) {
    let (store, mut cursor) = (test_store.open().await, Cursor::default());
    let writers = store.clone();
    let writing = tokio::spawn(async move {
        let writers = &writers;
        let play = |table: u32| async move {
            for round in 0..10 {
                let key = writers.must_create(session(&format!("{table}.{round}"))).await;
                writers.must_append(next_commit(key, 1, 2)).await;
            }
        };
        join_all((0..30).map(play)).await;
    });
    let mut seen = HashSet::new();
    while !writing.is_finished() {
        seen.extend(read_feed(&store, &mut cursor).await);
        tokio::task::yield_now().await;
    }
    writing.await.unwrap();
    seen.extend(read_feed(&store, &mut cursor).await);
    assert_eq!(seen.iter().filter(|change| change.ends_with("@2")).count(), 300);
}

async fn a_damaged_or_foreign_cursor_is_refused(test_store: TestStore) {
    let store = test_store.open().await;
    let Cursor(good) = store.current_cursor().await.unwrap();
    let Cursor(foreign) = TestStore::memory().open().await.current_cursor().await.unwrap();
    let cut = (1..good.len()).map(|length| good[..length].to_vec());
    let changed = (0..good.len()).map(|at| [&good[..at], &[!good[at]], &good[at + 1..]].concat());
    for bad in cut.chain(changed).chain([foreign, [&good[..], &[0]].concat()]) {
        assert!(store.changes(TENANT, &Cursor(bad), 9).await.unwrap().is_none());
    }
}

async fn one_poll_tells_which_tenants_have_changes(test_store: TestStore) {
    let store = test_store.open().await;
    let key = store.must_create(session("a")).await;
    let mut cursor = store.current_cursor().await.unwrap();
    let mut poll = async || {
        let tenants = ["idle", TENANT].map(String::from);
        let changed = store.changed_tenants(&tenants, &cursor).await.unwrap().unwrap();
        cursor = changed.cursor;
        changed.tenants
    };
    store.must_create(NewSession { tenant: "unfollowed".into(), ..session("x") }).await;
    assert!(poll().await.is_empty());
    store.must_append(next_commit(key, 1, 2)).await;
    assert_eq!(poll().await, [TENANT]);
    assert!(poll().await.is_empty());
    store.must_delete(deletion(key, 2)).await;
    assert_eq!(poll().await, [TENANT]);
}
