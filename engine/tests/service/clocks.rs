//! Time controls, timeouts, outages and expiry, tested with a manual clock.

use parlor_proto::v1::event::Kind;
use tonic::Code;

use crate::support::*;
use crate::timed::{ManualClockEngine, NO_OUTAGES};
use crate::{assert_says, kind, match_format, offer, offer_and_accept};

on_every_store!(
    an_increment_is_added_after_each_move,
    a_takeback_takes_the_increment_back,
    a_takeback_leaves_no_seat_short_of_time,
    a_seat_that_may_not_move_again_does_not_lose_on_time,
    the_delay_is_not_charged_and_unused_delay_is_not_saved,
    time_per_move_starts_afresh,
    a_roll_shares_its_delay_with_the_play,
    a_seat_times_out_with_nobody_connected,
    a_move_that_races_the_timeout_has_one_outcome,
    running_out_of_time_loses_the_whole_match,
    clocks_wait_for_the_last_player,
    time_that_no_engine_saw_is_given_back,
    sessions_that_nobody_joins_or_moves_in_expire,
    ended_sessions_are_erased_after_the_retention,
);
on_every_store!(durable: timers_that_cannot_run_are_reported_and_tried_again, a_restart_costs_no_time_and_the_seat_still_times_out);

pub fn seconds(seconds: i64) -> Option<prost_types::Duration> {
    (seconds != 0).then_some(prost_types::Duration { seconds, nanos: 0 })
}

/// A request for a public session with these clock settings, in seconds. 0 leaves a setting unset.
pub fn clocked(
    game: &str,
    [initial, increment, delay, per_move]: [i64; 4],
) -> pb::CreateSessionRequest {
    let [initial, increment, delay, per_move] = [initial, increment, delay, per_move].map(seconds);
    let clock = Some(pb::ClockSettings { initial, increment, delay, per_move });
    pb::CreateSessionRequest { clock, public: true, ..new_session(game) }
}

pub fn remaining(session: &pb::Session) -> Vec<f64> {
    let times = session.seats.iter().map(|seat| seat.clock.unwrap().remaining.unwrap());
    times.map(|time| time.seconds as f64 + f64::from(time.nanos) / 1e9).collect()
}

/// For each seat whose clock is running, the seconds from the last event to its deadline.
pub fn deadlines(session: &pb::Session) -> Vec<Option<i64>> {
    let now = session.update_time.unwrap().seconds;
    session.seats.iter().map(|seat| Some(seat.clock?.deadline?.seconds - now)).collect()
}

async fn an_increment_is_added_after_each_move(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let table = engine.create(clocked(NOUGHTS, [300, 3, 0, 0])).await;
    assert_eq!(deadlines(&table.created), [Some(300), None]);
    engine.advance_seconds(10.0);
    engine.play(&table, &["a1"]).await;
    engine.advance_seconds(0.5);
    let session = engine.play(&table, &["b1"]).await;
    assert_eq!(remaining(&session), [293.0, 302.5]);
    assert_eq!(deadlines(&session), [Some(293), None]);
}

async fn a_takeback_takes_the_increment_back(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let table = engine.create(clocked(NOUGHTS, [60, 10, 0, 0])).await;
    engine.advance_seconds(5.0);
    engine.play(&table, &["a1", "b1"]).await;
    let back = offer_and_accept(&engine, &table, offer(&table, 0, pb::OfferKind::Takeback)).await;
    assert_eq!(remaining(&back), [55.0, 60.0]);
}

async fn a_takeback_leaves_no_seat_short_of_time(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let table = engine.create(clocked(NOUGHTS, [2, 10, 0, 0])).await;
    let take_back =
        async || offer_and_accept(&engine, &table, offer(&table, 0, pb::OfferKind::Takeback)).await;
    engine.play(&table, &["b2", "a1"]).await;
    engine.advance_seconds(3.0);
    assert_eq!(remaining(&take_back().await), [2.0, 2.0]);

    // Seat 0 spends its first increment, so the second takeback cannot remove that.
    engine.play(&table, &["b2", "a1"]).await;
    engine.advance_seconds(11.0);
    engine.play(&table, &["c3", "a2"]).await;
    assert_eq!(remaining(&take_back().await), [1.0, 12.0]);
    assert_eq!(remaining(&take_back().await), [1.0, 2.0]);

    engine.play(&table, &QUICK_WIN).await;
    let export = pb::ExportSessionRequest { session_id: table.id.clone(), ..Default::default() };
    let data = engine.call(export).await.unwrap().data;
    let verify = Launch::bare().file("record.json", &data).args(["verify", "record.json"]);
    assert!(verify.command().output().unwrap().status.success());
    engine.call(pb::ImportSessionRequest { data, ..Default::default() }).await.unwrap();
}

async fn a_seat_that_may_not_move_again_does_not_lose_on_time(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES, ("max_session_events", "3")]).await;
    let table = engine.create(clocked(NOUGHTS, [60, 0, 0, 0])).await;
    engine.play(&table, &["a1"]).await;
    engine.advance_seconds(60.0);
    assert_eq!(engine.get(&table, "").await.status(), pb::SessionStatus::Aborted);
}

async fn the_delay_is_not_charged_and_unused_delay_is_not_saved(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let table = engine.create(clocked(NOUGHTS, [60, 0, 12, 0])).await;
    engine.advance_seconds(5.0);
    engine.play(&table, &["a1"]).await;
    engine.advance_seconds(20.0);
    let session = engine.play(&table, &["b1"]).await;
    assert_eq!(remaining(&session), [60.0, 52.0]);
    assert_eq!(deadlines(&session), [Some(72), None]);
}

async fn time_per_move_starts_afresh(store: TestStore) {
    const DAY: i64 = 86_400;
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let table = engine.create(clocked("peg-solitaire", [0, 0, 0, 3 * DAY])).await;
    for _ in 0..2 {
        engine.advance_seconds((3 * DAY - 1) as f64);
        let jump = view(&engine.get(&table, &table.tokens[0]).await).legal_moves[0].clone();
        assert_eq!(deadlines(&engine.play(&table, &[&jump]).await), [Some(3 * DAY)]);
    }
    engine.advance_seconds((3 * DAY) as f64);
    let lost = engine.get(&table, "").await;
    assert_eq!((lost.status(), &lost.winners[..]), (pb::SessionStatus::Finished, &[][..]));
}

async fn a_roll_shares_its_delay_with_the_play(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let position = "4HPwATDgc/ABMA".into();
    let table = pb::CreateSessionRequest { position, ..clocked(BACKGAMMON, [60, 0, 12, 0]) };
    let table = engine.create(table).await;
    engine.advance_seconds(8.0);
    let rolled = engine.play(&table, &["roll"]).await;
    assert_eq!(deadlines(&rolled), [Some(64), None]);
    engine.advance_seconds(8.0);
    let played = engine.play(&table, &[&view(&rolled).legal_moves[0]]).await;
    assert_eq!(remaining(&played), [56.0, 60.0]);
}

async fn a_seat_times_out_with_nobody_connected(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let table = engine.create(clocked(NOUGHTS, [60, 0, 0, 0])).await;
    // This leaves a due time in the store that is earlier than the real one.
    engine.advance_seconds(30.0);
    engine.play(&table, &["a1"]).await;
    engine.advance_seconds(59.999);
    assert_eq!(engine.get(&table, "").await.status(), pb::SessionStatus::Active);
    engine.advance_seconds(0.001);
    engine.until_listed_as(pb::SessionStatus::Finished).await;

    let events = engine.history(&table, "").await;
    assert_eq!(kind(&events[3]), &Kind::TimedOut(pb::TimedOut { seat: 1 }));
    let ended = events[5].session.as_ref().unwrap();
    assert_eq!((&ended.winners[..], &ended.results[0].reason[..]), (&[0][..], "time"));
    assert_eq!((remaining(ended), deadlines(ended)), (vec![30.0, 0.0], vec![None, None]));
}

async fn a_move_that_races_the_timeout_has_one_outcome(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    for round in 0..20 {
        let table = engine.create(clocked(NOUGHTS, [0, 0, 0, 10])).await;
        engine.advance_seconds(9.999);
        let run_out_of_time = async {
            for _ in 0..round {
                engine.get(&table, "").await;
            }
            engine.advance_seconds(0.001);
        };
        let (answer, ()) = tokio::join!(engine.submit(table.submit(0, "a1")), run_out_of_time);
        let events = engine.history(&table, "").await;
        match answer {
            Ok(_) => assert!(matches!((kind(&events[2]), events.len()), (Kind::Moved(_), 3))),
            refused => {
                assert_refused(refused, Code::FailedPrecondition, "SESSION_OVER");
                assert!(matches!((kind(&events[2]), events.len()), (Kind::TimedOut(_), 5)));
            }
        }
    }
}

async fn running_out_of_time_loses_the_whole_match(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let r#match = match_format(pb::match_format::Format::BestOf(5));
    let table =
        engine.create(pb::CreateSessionRequest { r#match, ..clocked(NOUGHTS, [60, 0, 0, 0]) });
    let table = table.await;
    engine.call(table.resign(1)).await.unwrap();
    let third = engine.call(table.resign(1)).await.unwrap().session.unwrap();
    if to_move(&third) == 1 {
        engine.play(&table, &["a1"]).await;
    }
    engine.advance_seconds(60.0);
    let ended = engine.get(&table, "").await;
    assert_eq!((ended.seats[0].score, ended.seats[1].score, &ended.winners[..]), (2, 1, &[1][..]));
}

async fn clocks_wait_for_the_last_player(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let seats = open_seats(NOUGHTS, &[false, true]).seats;
    let table =
        engine.create(pb::CreateSessionRequest { seats, ..clocked(NOUGHTS, [60, 0, 0, 0]) });
    let table = table.await;
    engine.advance_seconds(3600.0);
    let joined = engine.call(table.join("Bob")).await.unwrap().session.unwrap();
    assert_eq!(deadlines(&joined), [Some(60), None]);
}

async fn time_that_no_engine_saw_is_given_back(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[]).await;
    let table = engine.create(clocked(NOUGHTS, [60, 0, 0, 0])).await;
    engine.advance_seconds(1.0);
    engine.play(&table, &["a1"]).await;
    // The heartbeat treats a jump like this as an outage, as if the engine had been frozen.
    engine.advance_seconds(600.0);
    let session = engine.play(&table, &["b1"]).await;
    assert_eq!(remaining(&session), [59.0, 60.0]);
    let duration = seconds(600);
    let events = engine.history(&table, "").await;
    assert_eq!(kind(&events[3]), &Kind::TimeGivenBack(pb::TimeGivenBack { duration }));
}

async fn a_restart_costs_no_time_and_the_seat_still_times_out(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[("outage_after", "100s")]).await;
    let table = engine.create(clocked(NOUGHTS, [60, 0, 0, 0])).await;
    engine.play(&table, &["a1"]).await;
    let engine = engine.restart_after(3600.0).await;
    let session = engine.get(&table, "").await;
    assert_eq!((session.version, deadlines(&session)), (4, vec![None, Some(60)]));

    let engine = engine.restart_after(0.0).await;
    assert_eq!(engine.get(&table, "").await, session);
    engine.advance_seconds(60.0);
    engine.until_listed_as(pb::SessionStatus::Finished).await;
}

async fn sessions_that_nobody_joins_or_moves_in_expire(store: TestStore) {
    let settings = [NO_OUTAGES, ("join_timeout", "1h"), ("move_timeout", "2h")];
    let engine = ManualClockEngine::on(store, &settings).await;
    let waiting = pb::CreateSessionRequest { public: true, ..open_seats(NOUGHTS, &[false, true]) };
    let (waiting, active) = (engine.create(waiting).await, engine.start(NOUGHTS).await);
    engine.advance_seconds(3600.0);
    engine.until_listed_as(pb::SessionStatus::Aborted).await;
    engine.play(&active, &["a1"]).await;
    engine.advance_seconds(7199.0);
    assert_eq!(engine.get(&active, &active.owner).await.status(), pb::SessionStatus::Active);
    let watch = engine.watch(&active, &active.owner, None).await;
    engine.advance_seconds(1.0);
    let endings = [engine.history(&waiting, "").await, watch.rest().await];
    for (events, words) in endings.iter().zip(["nobody joined", "nobody moved"]) {
        let Kind::Aborted(aborted) = kind(events.last().unwrap()) else { panic!("{events:?}") };
        assert_says(&aborted.reason, &[words]);
        assert_eq!(aborted.dice_seed.len(), 32);
    }
}

async fn ended_sessions_are_erased_after_the_retention(store: TestStore) {
    let settings = [NO_OUTAGES, ("retention", "1h"), ("idle_timeout", "10ms")];
    let engine = ManualClockEngine::on(store, &settings).await;
    let [old, young, active] = [(); 3].map(|()| engine.start(NOUGHTS));
    let (old, young, active) = (old.await, young.await, active.await);
    engine.play(&old, &QUICK_WIN).await;
    engine.advance_seconds(1800.0);
    engine.play(&young, &QUICK_WIN).await;
    engine.advance_seconds(1801.0);
    let is_erased = async || engine.call(old.get(&old.owner)).await.is_err();
    eventually("the old session is erased", is_erased).await;
    assert_refused(engine.call(old.get(&old.owner)).await, Code::NotFound, "SESSION_NOT_FOUND");
    assert_eq!(engine.get(&young, &young.owner).await.winners, [0]);
    engine.play(&active, &["a1"]).await;
}

#[tokio::test]
async fn a_time_control_that_makes_no_sense_is_refused() {
    let engine = TestStore::memory().serve().await;
    for (times, words) in [
        ([0, 0, 0, 0], "initial or per_move"),
        ([0, 3, 0, 10], "need clock.initial"),
        ([-1, 0, 0, 0], "clock.initial"),
        ([60, 0, i64::MAX, 0], "clock.delay"),
    ] {
        let refused = engine.call(clocked(NOUGHTS, times)).await;
        assert_says(&assert_refused(refused, Code::InvalidArgument, "INVALID_FIELD"), &[words]);
    }
}

async fn timers_that_cannot_run_are_reported_and_tried_again(store: TestStore) {
    let engine = store.launch().start();
    let table = engine.client().create(clocked(NOUGHTS, [0, 0, 0, 1])).await;
    let watch = engine.client().watch(&table, "", None).await;
    // Heartbeats do not use this column, so they go on.
    store.run_sql("ALTER TABLE heads RENAME due TO hidden").await;
    engine.log.wait_for("cannot look for timers that are due");
    store.run_sql("ALTER TABLE heads RENAME hidden TO due").await;
    engine.log.wait_for("timers run again");
    assert!(watch.rest().await.iter().skip(1).any(|it| matches!(kind(it), Kind::TimedOut(_))));
}
