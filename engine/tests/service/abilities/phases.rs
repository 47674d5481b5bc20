//! Phases, default moves and optional moves.

use tonic::Code;

use super::*;
use crate::clocks::clocked;
use crate::feed::with_two_tenants;
use crate::support::party::FOLDER;
use crate::versions::with_expected_version;

on_every_store!(a_timer_ends_each_phase_even_if_a_move_brings_its_end_forward);
on_every_store!(durable: a_phase_stands_still_in_a_pause_and_an_outage);

async fn a_timer_ends_each_phase_even_if_a_move_brings_its_end_forward(store: TestStore) {
    let engine = engine_on(store).await;
    let table = engine.create(party(PARTY, "phase_ms=100000 wait=nobody rounds=3")).await;
    let listed = summary(&engine, &table).await;
    assert_eq!(millis(listed.deadline) - millis(listed.update_time), 100_000);

    engine.advance_seconds(99.999);
    assert_eq!(engine.get(&table, "").await.version, 3);
    engine.advance_seconds(0.001);
    until_version(&engine, &table, 4).await;
    let hurried = engine.submit(table.submit(1, "hurry")).await.unwrap();
    assert_eq!(phase_left(&hurried), Some(1000));
    engine.advance_seconds(1.0);
    engine.until_listed_as(pb::SessionStatus::Finished).await;
    let told = ["PhaseEnded", "1 hurry", "PhaseEnded", "GameEnded", "Finished"];
    assert_eq!(story(&engine, &table).await, told);
    assert_eq!(summary(&engine, &table).await.deadline, None);
}

async fn a_phase_stands_still_in_a_pause_and_an_outage(store: TestStore) {
    let engine = ManualClockEngine::on(store, &settings(&[("outage_after", "60s")])).await;
    let table = engine.create(party(PARTY, "phase_ms=50000 wait=nobody")).await;
    engine.advance_seconds(10.0);
    let paused = engine.call(table.pause()).await.unwrap().session.unwrap();
    assert_eq!((phase_left(&paused), summary(&engine, &table).await.deadline), (None, None));
    assert!(!view(&engine.get(&table, &table.tokens[0]).await).move_is_optional);
    engine.advance_seconds(55.0);
    let resumed = engine.call(table.resume()).await.unwrap().session.unwrap();
    assert_eq!(phase_left(&resumed), Some(40_000));

    let engine = engine.restart_after(1000.0).await;
    until_version(&engine, &table, 6).await;
    assert_eq!(phase_left(&engine.get(&table, "").await), Some(40_000));
    engine.advance_seconds(40.0);
    until_version(&engine, &table, 7).await;
    assert_eq!(story(&engine, &table).await, ["Paused", "Resumed", "TimeGivenBack", "PhaseEnded"]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn another_replica_ends_the_phases_of_one_that_was_killed() {
    let launch = TestStore::postgres().launch().args(["--plugins", &FOLDER]);
    let (mut first, second) = (launch.start(), launch.start());
    let table = first.client().create(party(PARTY, "phase_ms=100 wait=nobody rounds=3")).await;
    first.kill();
    let client = second.client();
    let has_ended = async || summary(&client, &table).await.status() == pb::SessionStatus::Finished;
    eventually("the last phase has ended", has_ended).await;
    assert_eq!(story(&client, &table).await.iter().filter(|it| *it == "PhaseEnded").count(), 3);
}

#[tokio::test]
async fn a_late_move_is_judged_after_the_default_moves() {
    let engine = engine().await;
    let table = engine.create(party(PARTY, "phase_ms=1000")).await;
    engine.submit(table.submit(1, "pass")).await.unwrap();
    engine.advance_seconds(1.0);
    let late = engine.submit(with_expected_version(4, table.submit(0, "pass"))).await;
    assert_refused(late, Code::Aborted, "STALE_VERSION");
    let next = engine.submit(table.submit(0, "pass")).await.unwrap();
    assert_eq!(view(&next).phase.as_ref().unwrap().name, "Round 2");
    assert_eq!(story(&engine, &table).await, ["1 pass", "0 late pass", "2 late pass", "0 pass"]);
}

#[tokio::test]
async fn without_a_default_move_the_phase_expires_or_the_seat_loses() {
    let engine = engine().await;
    for (late, told) in [("skip", "PhaseEnded"), ("lose", "1 timed out")] {
        let options = format!("phase_ms=1000 wait=turns late={late}");
        let table = engine.create(party(PENALTY, &options)).await;
        engine.submit(table.submit(0, "bite")).await.unwrap();
        engine.advance_seconds(1.0);
        assert_eq!(story(&engine, &table).await[..2], ["0 bite", told]);
    }
}

#[tokio::test]
async fn seats_with_empty_clocks_do_not_keep_the_session_or_the_timers_to_themselves() {
    let engine = engine().await;
    let clock = clocked(PARTY, [1, 0, 0, 0]).clock;
    let endless = pb::CreateSessionRequest { clock, ..party(PARTY, "rounds=1000000") };
    let (table, other) = (
        engine.create(endless).await,
        engine.create(party(PARTY, "phase_ms=1500 late=skip")).await,
    );
    engine.advance_seconds(1.0);
    let both_went_on = async || {
        engine.advance_seconds(0.1);
        summary(&engine, &table).await.version > 100 && summary(&engine, &other).await.version > 3
    };
    eventually("the timers have served both sessions", both_went_on).await;
    let moved = engine.submit(table.submit(0, "pass")).await;
    assert_refused(moved, Code::ResourceExhausted, "OVERLOADED");

    let ended = engine.call(table.resign(0)).await.unwrap().session.unwrap();
    assert_eq!(ended.end_reason, "resignation");
    records::assert_verified(&engine, &table).await;
}

#[tokio::test]
async fn a_game_that_fails_when_time_is_up_changes_nothing_and_expires_in_the_end() {
    let settings = settings(&[NO_OUTAGES, ("move_timeout", "1h")]);
    let engine = ManualClockEngine::on(TestStore::memory(), &settings).await;
    for late in ["broken-default", "broken-expire"] {
        let request = party(PENALTY, &format!("phase_ms=1000 late={late}"));
        let table = engine.create(request.clone()).await;
        engine.advance_seconds(1.0);
        let moved = engine.submit(table.submit(0, "pass")).await;
        assert_refused(moved, Code::Internal, "PLUGIN_FAULT");
        assert_eq!(engine.get(&table, "").await.version, 3);
        engine.call(table.abort()).await.unwrap();

        let table = engine.create(request).await;
        engine.advance_seconds(3601.0);
        until_version(&engine, &table, 4).await;
        let reason = summary(&engine, &table).await.end_reason;
        assert_eq!(reason, "expired: the game's rules keep failing");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_optional_move_is_known_only_to_its_seat() {
    let launch = TestStore::memory().launch().args(["--plugins", &FOLDER]);
    let (_engine, [client, _]) = with_two_tenants(launch);
    let mut request = party(PARTY, "wait=turns chat=true phase_ms=1000000");
    request.clock = clocked(PARTY, [2000, 0, 0, 0]).clock;
    for (seat, id) in request.seats.iter_mut().zip(["ann", "bob", "cy"]) {
        seat.player_id = id.into();
    }
    let table = client.create(request).await;
    let bobs = client.get(&table, &table.tokens[1]).await;
    assert!(view(&bobs).move_is_optional && bobs.seats[1].clock.unwrap().deadline.is_none());
    assert!(!view(&table.created).move_is_optional && view(&table.created).legal_moves.is_empty());

    let before = summary(&client, &table).await;
    assert_eq!(before.deadline, view(&bobs).phase.as_ref().unwrap().deadline);
    client.submit(table.submit(1, "say hello")).await.unwrap();
    let changes = client.call(pb::ListChangesRequest::default()).await.unwrap().changes;
    let after = changes.last().unwrap().session.clone().unwrap();
    assert_eq!((after.version, &after.to_move[..]), (4, &[0][..]));
    assert_eq!((after.turn_version, after.deadline), (before.turn_version, before.deadline));
    for (player_id, count) in [("ann", 1), ("bob", 0)] {
        let player_id = player_id.into();
        let list = pb::ListSessionsRequest { player_id, players_turn: true, ..Default::default() };
        assert_eq!(client.call(list).await.unwrap().sessions.len(), count);
    }
}

#[tokio::test]
async fn a_snapshot_keeps_the_phases_time_and_the_secrets() {
    let store = TestStore::sqlite();
    let engine = engine_on(store.clone()).await;
    let table = engine.create(party(PARTY, "phase_ms=10000000 wait=turns chat=true")).await;
    for _ in 0..1050 {
        engine.advance_seconds(1.0);
        engine.submit(table.submit(2, "say on")).await.unwrap();
    }
    assert_eq!(store.number("SELECT count(*) FROM snapshots").await, 1);
    let before = engine.get(&table, &table.tokens[2]).await;
    assert_eq!(phase_left(&before), Some(8_950_000));
    let engine = engine.restart_after(0.0).await;
    assert_eq!(engine.get(&table, &table.tokens[2]).await, before);
    engine.advance_seconds(8950.0);
    until_version(&engine, &table, before.version + 3).await;
}
