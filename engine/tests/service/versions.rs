//! Requests that name the version or the game that their sender saw.

use tonic::Code::{Aborted, FailedPrecondition, OutOfRange};

use crate::support::*;

on_every_store!(
    a_move_meant_for_one_turn_is_not_played_in_a_later_one,
    a_version_beyond_the_log_is_out_of_range,
    a_resignation_may_name_its_game,
);

pub fn with_expected_version(
    version: u64,
    request: pb::SubmitMoveRequest,
) -> pb::SubmitMoveRequest {
    pb::SubmitMoveRequest { expected_version: Some(version), ..request }
}

async fn a_move_meant_for_one_turn_is_not_played_in_a_later_one(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let start = table.created.version;
    let early = engine.submit(with_expected_version(start, table.submit(1, "b1"))).await;
    assert_refused(early, FailedPrecondition, "NOT_YOUR_TURN");

    let own_move =
        engine.submit(with_expected_version(start, table.submit(0, "a1"))).await.unwrap().version;
    let reply = engine.play(&table, &["b1"]).await.version;
    for stale in [0, start, own_move] {
        let late = engine.submit(with_expected_version(stale, table.submit(0, "a2"))).await;
        assert_refused(late, Aborted, "STALE_VERSION");
    }
    let played = engine.submit(with_expected_version(reply, table.submit(0, "a2"))).await.unwrap();
    assert_eq!(played.version, reply + 1);
}

async fn a_version_beyond_the_log_is_out_of_range(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    for ahead in [table.created.version + 1, u64::MAX] {
        let moved = engine.submit(with_expected_version(ahead, table.submit(0, "b2"))).await;
        assert_refused(moved, OutOfRange, "VERSION_AHEAD");
        let watched = engine.call(table.watch(&table.owner, Some(ahead))).await;
        assert_refused(watched, OutOfRange, "VERSION_AHEAD");
    }
}

async fn a_resignation_may_name_its_game(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let resign = |game_number| engine.call(pb::ResignRequest { game_number, ..table.resign(0) });
    assert_refused(resign(2).await, Aborted, "STALE_VERSION");
    assert_eq!(resign(1).await.unwrap().session.unwrap().winners, [1]);
}
