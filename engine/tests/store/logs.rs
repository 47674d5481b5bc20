//! Reading and writing logs. A commit is stored only if its session is at the expected version.

use futures_util::future::join_all;

use crate::fixtures::*;

on_every_store!(
    a_log_is_read_whole_or_from_any_commit,
    one_of_many_racing_commits_wins_and_the_others_get_a_conflict,
    an_id_or_a_request_creates_one_session,
    a_deleted_session_takes_no_commit_and_its_key_never_returns,
    closing_finishes_the_writes_under_way,
);

async fn a_log_is_read_whole_or_from_any_commit(test_store: TestStore) {
    let store = test_store.open().await;
    let (key, other) =
        (store.must_create(session("a")).await, store.must_create(session("b")).await);
    let large: Vec<u8> = (0..2_000_000_u32).map(|number| (number % 251) as u8).collect();
    store.must_append(next_commit(key, 1, 3)).await;
    store.must_append(next_commit(other, 1, 2)).await;
    store.must_append(Append { commit: large.clone(), ..next_commit(key, 3, 4) }).await;

    let commits = vec![commit(1), commit(3), large];
    assert!(store.read("a").await.unwrap() == ReadOutcome::Log { key, commits: commits.clone() });
    for (version, seen) in [(0, 0), (1, 1), (3, 2), (4, 3), (u64::MAX, 3)] {
        assert!(store.read_after(key, version).await.unwrap().unwrap() == commits[seen..]);
    }
    let mut heads = store.heads(&[other, SessionKey(999), key]).await.unwrap();
    heads.sort();
    assert_eq!(heads, [(key, 4), (other, 2)]);
    for id in ["c", "A", "", "a\0", "a' OR '1"] {
        assert_eq!(store.read(id).await.unwrap(), ReadOutcome::Missing);
    }
}

async fn one_of_many_racing_commits_wins_and_the_others_get_a_conflict(test_store: TestStore) {
    let store = test_store.open().await;
    let keys = join_all((0..40).map(|id| store.must_create(session(&id.to_string())))).await;
    let rivals: Vec<_> = (2..6).flat_map(|to| keys.iter().map(move |&key| (key, to))).collect();
    let outcomes =
        join_all(rivals.iter().map(|&(key, to)| store.append(next_commit(key, 1, to)))).await;

    let winners: Vec<_> = (rivals.into_iter().zip(outcomes))
        .filter_map(|(rival, outcome)| (outcome.unwrap() == WriteOutcome::Stored).then_some(rival))
        .collect();
    assert_eq!(winners.len(), keys.len());
    for (key, to) in winners {
        assert_eq!(store.read_after(key, 0).await.unwrap().unwrap(), [commit(1), commit(to)]);
    }
}

async fn an_id_or_a_request_creates_one_session(test_store: TestStore) {
    let store = test_store.open().await;
    let asked = |id: String| NewSession { request: Some([7; 16]), ..session(&id) };
    let keys = join_all((0..8).map(|id| store.create(asked(id.to_string())))).await;
    let created: Vec<_> = (0..8).filter(|&id| keys[id].as_ref().unwrap().is_some()).collect();
    assert_eq!(created.len(), 1);
    assert_eq!(store.created_by([7; 16]).await.unwrap(), Some(created[0].to_string()));
    assert_eq!(store.created_by([8; 16]).await.unwrap(), None);

    let twins = join_all((0..4).map(|_| store.create(session("twin")))).await;
    assert_eq!(twins.into_iter().filter_map(|key| key.unwrap()).count(), 1);
    assert_eq!(store.open_sessions(TENANT).await.unwrap(), 2);
}

async fn a_deleted_session_takes_no_commit_and_its_key_never_returns(test_store: TestStore) {
    let store = test_store.open().await;
    let new = NewSession { request: Some([7; 16]), ..session("a") };
    let key = store.must_create(new.clone()).await;
    store.must_append(next_commit(key, 1, 2)).await;
    assert_eq!(store.delete(deletion(key, 1)).await.unwrap(), WriteOutcome::Conflict);
    store.must_delete(deletion(key, 2)).await;

    assert_eq!(store.delete(deletion(key, 2)).await.unwrap(), WriteOutcome::Conflict);
    assert_eq!(store.append(next_commit(key, 2, 3)).await.unwrap(), WriteOutcome::Conflict);
    assert_eq!(store.read_after(key, 2).await.unwrap(), None);
    assert_eq!(store.heads(&[key]).await.unwrap(), []);
    store.purge(Timestamp(99)).await.unwrap();
    assert_eq!(store.read("a").await.unwrap(), ReadOutcome::Deleted { tombstone: b"gone".into() });
    assert_eq!(store.create(new.clone()).await.unwrap(), None);

    store.purge(Timestamp(100)).await.unwrap();
    assert_eq!(store.read("a").await.unwrap(), ReadOutcome::Missing);
    assert!(store.must_create(new).await > key);
    assert_eq!(store.append(next_commit(key, 1, 2)).await.unwrap(), WriteOutcome::Conflict);
}

async fn closing_finishes_the_writes_under_way(test_store: TestStore) {
    let store = test_store.open().await;
    let key = store.must_create(session("a")).await;
    tokio::join!(biased; store.must_append(next_commit(key, 1, 2)), store.close());
    assert_says(&store.append(next_commit(key, 2, 3)).await.unwrap_err().0, "closed");
    assert_says(&store.read("a").await.unwrap_err().0, "closed");
}
