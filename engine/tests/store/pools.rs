//! Pools of waiting tables, and the requests that took a seat.

use std::sync::Arc;

use parlor_core::rules::Seats;

use crate::fixtures::*;

on_every_store!(
    a_search_finds_the_oldest_table_that_is_new_or_watched,
    a_table_opens_only_if_none_is_found,
    a_request_takes_one_seat_and_is_forgotten_with_its_tombstone,
);

const POOL: Hash = [7; 16];
const PLAYER: Hash = [8; 16];

pub fn search(opened_after: i64) -> TableSearch {
    TableSearch {
        pool: POOL,
        opened_after: Timestamp(opened_after),
        watched_here: Vec::new(),
        reported_after: Timestamp(0),
        player: None,
        skipped: Vec::new(),
    }
}

/// A table that is opened at this time.
pub fn table(id: &str, time: i64) -> NewSession {
    let head = Head { time: Timestamp(time), ..head(1) };
    NewSession { listing: listing(id, Status::Waiting), head, ..session(id) }
}

/// Opens a table whatever else its pool has.
pub async fn open(store: &Arc<dyn Store>, table: NewSession) -> SessionKey {
    store.open_table(search(1 << 60), table).await.unwrap().unwrap()
}

pub async fn oldest(store: &Arc<dyn Store>, search: TableSearch) -> String {
    store.oldest_table(search).await.unwrap().map_or_else(String::new, |(_, id)| id)
}

async fn a_search_finds_the_oldest_table_that_is_new_or_watched(store: TestStore) {
    let store = store.open().await;
    let unpooled = store.must_create(table("unpooled", 50)).await;
    let old = open(&store, table("old", 10)).await;
    let tags = vec![Tag { hash: PLAYER, seats: Seats(1) }];
    let own = open(&store, NewSession { tags, ..table("own", 20) }).await;
    let last = open(&store, table("last", 30)).await;

    assert_eq!(oldest(&store, search(9)).await, "old");
    assert_eq!(oldest(&store, search(10)).await, "own");
    assert_eq!(
        oldest(&store, TableSearch { pool: [9; 16], watched_here: vec![old], ..search(0) }).await,
        ""
    );
    assert_eq!(oldest(&store, TableSearch { player: Some(PLAYER), ..search(10) }).await, "last");
    assert_eq!(oldest(&store, TableSearch { skipped: vec![old, own], ..search(0) }).await, "last");
    let watched = TableSearch { watched_here: vec![unpooled, old], ..search(20) };
    assert_eq!(oldest(&store, watched.clone()).await, "old");

    let listing = Some(listing("old", Status::Active));
    store.must_append(Append { listing, ..next_commit(old, 1, 2) }).await;
    assert_eq!(oldest(&store, watched.clone()).await, "last");
    store.must_delete(deletion(last, 1)).await;
    assert_eq!(oldest(&store, watched).await, "");
}

async fn a_table_opens_only_if_none_is_found(store: TestStore) {
    let store = store.open().await;
    let ids = ["a", "b", "c", "d", "e", "f"];
    let opened =
        futures_util::future::join_all(ids.map(|id| store.open_table(search(0), table(id, 10))));
    assert_eq!(opened.await.into_iter().filter_map(Result::unwrap).count(), 1);
    assert_eq!(read_feed(&store, &mut Cursor::default()).await.len(), 1);
}

async fn a_request_takes_one_seat_and_is_forgotten_with_its_tombstone(store: TestStore) {
    let (store, opener, joiner) = (store.open().await, [1; 16], [2; 16]);
    let key = open(&store, NewSession { request: Some(opener), ..table("a", 10) }).await;
    let join =
        async |from, request| store.take_seat(next_commit(key, from, from + 1), request).await;
    assert_eq!(join(1, opener).await, Ok(WriteOutcome::Conflict));
    assert_eq!(join(5, joiner).await, Ok(WriteOutcome::Conflict));
    assert_eq!(store.found_by(joiner).await, Ok(None));
    assert_eq!(join(1, joiner).await, Ok(WriteOutcome::Stored));
    assert_eq!(join(2, joiner).await, Ok(WriteOutcome::Conflict));
    assert_eq!(store.log_of("a").await.1, [commit(1), commit(2)]);
    let again = NewSession { request: Some(joiner), ..table("b", 20) };
    assert_eq!(store.open_table(search(10), again.clone()).await, Ok(None));

    store.must_delete(deletion(key, 2)).await;
    assert_eq!(store.found_by(joiner).await, Ok(Some("a".into())));
    store.purge(Timestamp(100)).await.unwrap();
    assert_eq!(store.found_by(opener).await, Ok(None));
    open(&store, again).await;
}
