//! Due times, retention, and the gaps between heartbeats.

use std::time::Duration;

use futures_util::future::join_all;

use crate::fixtures::*;

on_every_store!(
    a_commit_only_brings_a_due_time_forward_or_clears_it,
    due_sessions_of_the_given_rules_come_earliest_first,
    ended_sessions_are_found_by_when_they_first_ended,
    a_gap_between_heartbeats_is_recorded_once,
    store_time_follows_a_jump_forward_and_runs_on_after_a_jump_back,
);

const GAP: Duration = Duration::from_secs(2);

async fn a_commit_only_brings_a_due_time_forward_or_clears_it(test_store: TestStore) {
    let store = test_store.open().await;
    let key = store.must_create(NewSession { due: Some(Timestamp(50)), ..session("a") }).await;
    let due = async || {
        for time in (10..100).step_by(10) {
            if store.due(Timestamp(time), &[rules("chess", 1)], 9).await.unwrap() == ["a"] {
                return Some(time);
            }
        }
        None
    };
    let steps = [(Some(70), Some(50)), (Some(30), Some(30)), (None, None), (Some(60), Some(60))];
    for ((asked, expected), version) in steps.into_iter().zip(1..) {
        store
            .must_append(Append {
                due: asked.map(Timestamp),
                ..next_commit(key, version, version + 1)
            })
            .await;
        assert_eq!(due().await, expected);
    }
    assert_eq!(store.postpone(key, 4, None).await.unwrap(), WriteOutcome::Conflict);
    assert_eq!(store.postpone(key, 5, Some(Timestamp(80))).await.unwrap(), WriteOutcome::Stored);
    assert_eq!(due().await, Some(80));
    store.must_delete(deletion(key, 5)).await;
    assert_eq!(due().await, None);
}

async fn due_sessions_of_the_given_rules_come_earliest_first(test_store: TestStore) {
    let store = test_store.open().await;
    for (id, due, rules_version) in [("c", 3, 1), ("x", 0, 2), ("a", 1, 1), ("b", 2, 3)] {
        store
            .must_create(NewSession { due: Some(Timestamp(due)), rules_version, ..session(id) })
            .await;
    }
    let served = [rules("chess", 1), rules("chess", 3), rules("go", 2)];
    assert_eq!(store.due(Timestamp(3), &served, 9).await.unwrap(), ["a", "b", "c"]);
    assert_eq!(store.due(Timestamp(3), &served, 2).await.unwrap(), ["a", "b"]);
    assert!(store.due(Timestamp(3), &[], 9).await.unwrap().is_empty());
}

async fn ended_sessions_are_found_by_when_they_first_ended(test_store: TestStore) {
    let store = test_store.open().await;
    let ended = listing("", Status::Finished);
    store.must_create(session("open")).await;
    let played = store.must_create(session("played")).await;
    store.must_create(NewSession { listing: ended.clone(), ..session("imported") }).await;
    assert_eq!(store.open_sessions(TENANT).await.unwrap(), 2);
    store.must_append(Append { listing: Some(ended.clone()), ..next_commit(played, 1, 5) }).await;
    store.must_append(Append { listing: Some(ended), ..next_commit(played, 5, 9) }).await;

    assert_eq!(store.open_sessions(TENANT).await.unwrap(), 1);
    assert_eq!(store.open_sessions("other").await.unwrap(), 0);
    assert_eq!(store.ended_before(Timestamp(5), 9).await.unwrap(), ["imported"]);
    assert_eq!(store.ended_before(Timestamp(6), 9).await.unwrap(), ["imported", "played"]);
    store.must_delete(deletion(played, 9)).await;
    assert_eq!(store.ended_before(Timestamp(99), 9).await.unwrap(), ["imported"]);
}

async fn a_gap_between_heartbeats_is_recorded_once(test_store: TestStore) {
    let clock = Clock::manual(Timestamp(1000));
    let store = test_store.setting.parse::<Location>().unwrap().open(clock.clone()).await.unwrap();
    let both = [rules("chess", 1), rules("go", 1)];
    assert_eq!(store.heartbeat(&both, GAP, 0).await.unwrap(), []);
    clock.advance(GAP);
    assert_eq!(store.now(), Timestamp(3000));
    assert_eq!(store.heartbeat(&both[..1], GAP, 0).await.unwrap(), []);

    clock.advance(GAP);
    let (from, to) = (Timestamp(1000), Timestamp(5000));
    for outages in join_all((0..6).map(|_| store.heartbeat(&both, GAP, 0))).await {
        assert_eq!(outages.unwrap(), [Outage { number: 1, rules: rules("go", 1), from, to }]);
    }
    assert_eq!(store.heartbeat(&both, GAP, 1).await.unwrap(), []);

    let year = Duration::from_secs(365 * 24 * 3600);
    store.purge(to.after(2 * year)).await.unwrap();
    assert_eq!(store.heartbeat(&[], GAP, 0).await.unwrap().len(), 1);
    store.purge(to.after(3 * year)).await.unwrap();
    clock.advance(2 * GAP);
    let later = store.heartbeat(&both, GAP, 0).await.unwrap();
    assert_eq!(later.iter().map(|outage| outage.number).collect::<Vec<_>>(), [2, 3]);

    // An outage this long may be a jump of the clock, which must never be forgotten.
    clock.advance(year);
    let long = store.heartbeat(&both, GAP, 3).await.unwrap();
    store.purge(store.now().after(30 * year)).await.unwrap();
    assert_eq!((long.len(), store.heartbeat(&[], GAP, 0).await.unwrap()), (2, long));
}

async fn store_time_follows_a_jump_forward_and_runs_on_after_a_jump_back(test_store: TestStore) {
    let (clock, chess) = (Clock::manual(Timestamp(1000)), [rules("chess", 1)]);
    let store = test_store.setting.parse::<Location>().unwrap().open(clock.clone()).await.unwrap();
    store.heartbeat(&chess, GAP, 0).await.unwrap();
    clock.step(60_000);
    assert_eq!(store.now(), Timestamp(1000));
    let outages = store.heartbeat(&chess, GAP, 0).await.unwrap();
    assert_eq!((outages[0].from, outages[0].to), (Timestamp(1000), Timestamp(61_000)));
    assert_eq!((store.now(), store.set_back()), (Timestamp(61_000), 0));

    clock.step(-40_000);
    clock.advance(GAP);
    assert_eq!(store.heartbeat(&chess, GAP, 0).await.unwrap(), outages);
    assert_eq!((store.now(), store.set_back()), (Timestamp(63_000), 40_000));
}
