//! Reading and writing logs. A commit is stored only if its session is at the expected version.

use futures_util::future::join_all;

use crate::fixtures::*;

on_every_store!(
    a_log_is_read_whole_or_from_any_commit,
    one_of_many_racing_commits_wins_and_the_others_get_a_conflict,
    an_id_or_a_request_creates_one_session,
    a_deleted_session_takes_no_commit_and_its_key_never_returns,
    closing_finishes_the_writes_under_way,
    snapshots_divide_a_long_log_into_segments,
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
    assert!(store.log_of("a").await == (key, commits.clone()));
    for (version, seen) in [(0, 0), (1, 1), (3, 2), (4, 3), (u64::MAX, 3)] {
        assert!(
            data_of(store.read_after(key, None, version, 9).await.unwrap().unwrap())
                == commits[seen..]
        );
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
        assert_eq!(
            data_of(store.read_after(key, None, 0, 9).await.unwrap().unwrap()),
            [commit(1), commit(to)]
        );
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
    assert_eq!(store.read_after(key, None, 2, 9).await.unwrap(), None);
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
    assert_says(&store.append(next_commit(key, 2, 3)).await.unwrap_err().to_string(), "closed");
    assert_says(&store.read("a").await.unwrap_err().to_string(), "closed");
}

async fn snapshots_divide_a_long_log_into_segments(test_store: TestStore) {
    let store = test_store.open().await;
    let earlier_commits = (1..5000).map(|version| (version, commit(version))).collect();
    let new =
        NewSession { earlier_commits, head: head(5000), commit: commit(5000), ..session("a") };
    let key = store.must_create(new).await;
    let all = store.read_after(key, None, 0, usize::MAX).await.unwrap().unwrap();
    assert!(all.iter().map(|commit| commit.version).eq(1..=5000));
    assert_eq!(store.read_after(key, None, 0, 2).await.unwrap().unwrap(), all[4998..]);
    assert_eq!(store.log_of("a").await.1.len(), MAX_SEGMENT_COMMITS);
    assert_eq!(read_feed(&store, &mut Cursor::default()).await, ["a@5000"]);

    let snapshot = |version: u64| Snapshot { version, data: commit(version) };
    let add = async |version: u64, commit, replace_all| {
        let snapshots = vec![(snapshot(version), commit)];
        let requests = vec![([version as u8; 16], version)];
        store
            .add_snapshots(NewSnapshots { key, revision: 0, snapshots, requests, replace_all })
            .await
            .unwrap()
    };
    for (version, replace_all) in [(5, false), (10, true), (20, false), (20, false)] {
        let link = Some(all[version as usize - 1].link);
        assert_eq!(add(version, link, replace_all).await, WriteOutcome::Stored);
    }
    // The first is left out, since the session is past it.
    for version in [15, 5000] {
        assert_eq!(add(version, None, false).await, WriteOutcome::Stored);
    }
    store.must_append(next_commit(key, 5000, 5001)).await;
    assert_eq!(store.log_of("a").await.1, [commit(5001)]);
    for (version, start, end) in [(1, 0, 10), (10, 0, 10), (11, 10, 20), (20, 10, 20)] {
        let snapshot = (start > 0).then(|| snapshot(start as u64));
        let segment = Segment { snapshot, commits: all[start..end].into() };
        assert_eq!(store.read_segment(key, version).await.unwrap(), Some(segment));
    }
    assert_eq!(store.request_version(key, [20; 16]).await.unwrap(), Some(20));

    store.must_delete(deletion(key, 5001)).await;
    assert_eq!(add(10, Some(all[9].link), false).await, WriteOutcome::Conflict);
    assert_eq!(store.read_segment(key, 11).await.unwrap(), None);
    assert_eq!(store.request_version(key, [20; 16]).await.unwrap(), None);
}
