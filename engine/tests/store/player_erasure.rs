//! Rewriting a session, and the writes that this must then refuse.

use futures_util::{StreamExt, stream};
use parlor_core::rules::Seats;

use crate::fixtures::*;

on_every_store!(
    nothing_that_was_made_from_an_earlier_revision_is_stored,
    a_rewritten_session_counts_as_one_that_was_made_so,
    tombstones_are_searched_in_steps,
);

const TAG: [u8; 16] = [9; 16];

fn tagged(id: &str) -> NewSession {
    NewSession { tags: vec![Tag { hash: TAG, seats: Seats::NONE }], ..session(id) }
}

fn snapshot(key: SessionKey, revision: u32) -> NewSnapshots {
    let snapshots = vec![(Snapshot { version: 1, data: vec![7; 500] }, None)];
    NewSnapshots { key, revision, snapshots, requests: Vec::new(), replace_all: false }
}

/// Gives a session at version 1 the commit and summary of `session("b")`.
async fn rewrite(store: &dyn Store, key: SessionKey) -> Rewrite {
    let mut commits = store.read_after(key, None, 0, 1).await.unwrap().unwrap();
    let new = session("b");
    commits[0].data = new.commit;
    Rewrite {
        key,
        expected_version: 1,
        revision: 0,
        commits,
        summary: new.listing.summary,
        tag: TAG,
    }
}

async fn nothing_that_was_made_from_an_earlier_revision_is_stored(test_store: TestStore) {
    let store = test_store.open().await;
    let key = store.must_create(tagged("a")).await;
    assert_eq!(store.add_snapshots(snapshot(key, 0)).await, Ok(WriteOutcome::Stored));
    assert_eq!(store.tagged_sessions(TENANT, TAG, None).await.unwrap().found, ["a"]);
    let rewrite = rewrite(&*store, key).await;
    let behind = Rewrite { expected_version: 2, ..rewrite.clone() };
    assert_eq!(store.rewrite(behind).await, Ok(WriteOutcome::Conflict));
    assert_eq!(store.rewrite(rewrite.clone()).await, Ok(WriteOutcome::Stored));

    assert_eq!(store.rewrite(rewrite).await, Ok(WriteOutcome::Conflict));
    assert_eq!(store.append(next_commit(key, 1, 2)).await, Ok(WriteOutcome::Conflict));
    assert_eq!(store.add_snapshots(snapshot(key, 0)).await, Ok(WriteOutcome::Conflict));
    assert_eq!(store.delete(deletion(key, 1)).await, Ok(WriteOutcome::Conflict));
    let in_play = Deletion { expected_version: None, ..deletion(key, 1) };
    assert_eq!(store.delete(in_play).await, Ok(WriteOutcome::Conflict));
    let copy = |revision| NewSession { copied_from: Some((key, revision)), ..session("copy") };
    assert_eq!(store.create(copy(0)).await, Ok(None));
    assert_eq!(store.read_after(key, Some(0), 1, 1).await, Ok(None));
    assert!(store.tagged_sessions(TENANT, TAG, None).await.unwrap().found.is_empty());
    let Ok(ReadOutcome::Found(found)) = store.read("a").await else { panic!("it is gone") };
    assert_eq!((found.revision, found.tail.snapshot), (1, None));

    store.must_create(copy(1)).await;
    store.must_append(Append { revision: 1, ..next_commit(key, 1, 2) }).await;
    store.must_delete(Deletion { revision: 1, ..deletion(key, 2) }).await;
}

async fn a_rewritten_session_counts_as_one_that_was_made_so(test_store: TestStore) {
    let store = test_store.open().await;
    let key = store.must_create(NewSession { commit: vec![1; 900], ..tagged("a long id") }).await;
    assert_eq!(store.add_snapshots(snapshot(key, 0)).await, Ok(WriteOutcome::Stored));
    assert_eq!(store.rewrite(rewrite(&*store, key).await).await, Ok(WriteOutcome::Stored));
    assert_eq!(store.stored_bytes(TENANT).await, Ok(session("b").stored_bytes()));
}

async fn tombstones_are_searched_in_steps(test_store: TestStore) {
    let store = test_store.open().await;
    let delete = async |number: usize| {
        let key = store.must_create(session(&number.to_string())).await;
        let tombstone = if number.is_multiple_of(100) { "has the id" } else { "lacks it" }.into();
        store.must_delete(Deletion { tombstone, ..deletion(key, 1) }).await;
    };
    stream::iter(0..1101).map(delete).buffered(64).count().await;
    let first = store.tombstones_containing(TENANT, b"the id", None).await.unwrap();
    let second = store.tombstones_containing(TENANT, b"the id", first.next).await.unwrap();
    assert_eq!((first.found.len(), second.found.len(), second.next), (11, 1, None));
    for outcome in [WriteOutcome::Stored, WriteOutcome::Conflict] {
        let old = second.found[0].clone();
        assert_eq!(store.rewrite_tombstone(old, b"new".into()).await, Ok(outcome));
    }
}
