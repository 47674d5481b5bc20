//! The feed skips nothing.

use std::collections::HashSet;

use futures_util::future::join_all;

use crate::fixtures::*;

on_every_store!(
    the_feed_shows_a_tenant_each_change_as_it_now_stands,
    a_purge_hides_no_later_change,
    a_reader_racing_many_writers_misses_no_last_commit,
    a_damaged_or_foreign_cursor_is_refused,
);

async fn the_feed_shows_a_tenant_each_change_as_it_now_stands(place: TestStore) {
    let (store, mut cursor) = (place.open().await, Cursor::default());
    assert!(follow(&store, &mut cursor).await.is_empty());
    let (a, b) = (store.add(session("a")).await, store.add(session("b")).await);
    let foreign = store.add(NewSession { tenant: "other".into(), ..session("x") }).await;
    for version in 1..9 {
        store.push(step(a, version, version + 1)).await;
    }
    assert_eq!(follow(&store, &mut cursor).await, ["b@1", "a@9"]);
    assert_eq!(store.postpone(a, 9, Some(Timestamp(1))).await.unwrap(), Written::Stored);
    assert!(follow(&store, &mut cursor).await.is_empty());

    store.erase(deletion(a, 9)).await;
    let mut present = store.present_cursor().await.unwrap();
    store.erase(deletion(foreign, 1)).await;
    store.push(step(b, 1, 2)).await;
    assert_eq!(follow(&store, &mut present).await, ["b@2"]);
    assert_eq!(follow(&store, &mut cursor).await, ["a gone", "b@2"]);
    assert_eq!(follow(&store, &mut Cursor::default()).await, ["a gone", "b@2"]);
}

async fn a_purge_hides_no_later_change(place: TestStore) {
    let store = place.open().await;
    store.erase(deletion(store.add(session("a")).await, 1)).await;
    let mut cursor = store.present_cursor().await.unwrap();
    store.purge(Timestamp(100)).await.unwrap();
    store.add(session("b")).await;
    assert_eq!(follow(&store, &mut cursor).await, ["b@1"]);
    assert_eq!(follow(&store, &mut Cursor::default()).await, ["b@1"]);
}

async fn a_reader_racing_many_writers_misses_no_last_commit(place: TestStore) {
    let (store, mut cursor) = (place.open().await, Cursor::default());
    let writers = store.clone();
    let writing = tokio::spawn(async move {
        let writers = &writers;
        let play = |table: u32| async move {
            for round in 0..10 {
                let key = writers.add(session(&format!("{table}.{round}"))).await;
                writers.push(step(key, 1, 2)).await;
            }
        };
        join_all((0..30).map(play)).await;
    });
    let mut seen = HashSet::new();
    while !writing.is_finished() {
        seen.extend(follow(&store, &mut cursor).await);
        tokio::task::yield_now().await;
    }
    writing.await.unwrap();
    seen.extend(follow(&store, &mut cursor).await);
    assert_eq!(seen.iter().filter(|change| change.ends_with("@2")).count(), 300);
}

async fn a_damaged_or_foreign_cursor_is_refused(place: TestStore) {
    let store = place.open().await;
    let Cursor(good) = store.present_cursor().await.unwrap();
    let Cursor(foreign) = TestStore::memory().open().await.present_cursor().await.unwrap();
    let cut = (1..good.len()).map(|length| good[..length].to_vec());
    let changed = (0..good.len()).map(|at| [&good[..at], &[!good[at]], &good[at + 1..]].concat());
    for bad in cut.chain(changed).chain([foreign, [&good[..], &[0]].concat()]) {
        assert!(store.changes(TENANT, &Cursor(bad), 9).await.unwrap().is_none());
    }
}
