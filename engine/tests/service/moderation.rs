//! The owner's calls: adjudicating, adjusting clocks, pausing, and replacing a seat.

use parlor_proto::v1::match_format::Format;
use serde_json::json;
use tonic::Code::{FailedPrecondition, InvalidArgument, PermissionDenied};

use crate::clocks::{clocked, deadlines, remaining};
use crate::support::*;
use crate::timed::{ManualClockEngine, NO_OUTAGES};
use crate::verifying::{export, verify};
use crate::{answer, match_format, offer};

on_every_store!(
    an_adjudication_ends_a_whole_match,
    time_is_given_and_taken,
    a_pause_stops_play_clocks_and_expiry,
    a_seat_is_handed_to_a_person_and_to_a_bot,
);
on_every_store!(durable: the_owners_calls_survive_a_kill_and_are_answered_alike_again);

async fn an_adjudication_ends_a_whole_match(store: TestStore) {
    let engine = store.serve().await;
    let r#match = match_format(Format::BestOf(5));
    let table = engine.create(pb::CreateSessionRequest { r#match, ..new_session(NOUGHTS) }).await;
    engine.play(&table, &QUICK_WIN).await;
    let award =
        pb::AdjudicateSessionRequest { reason: " cheating\n".into(), ..table.adjudicate(&[1]) };
    let ended = engine.call(award).await.unwrap().session.unwrap();
    assert_eq!((ended.status(), &ended.winners[..]), (pb::SessionStatus::Finished, &[1][..]));
    assert_eq!((&ended.end_reason[..], ended.results.len()), ("cheating", 2));
    assert_eq!(view(&ended).result.as_ref(), ended.results.last());
    assert_refused(engine.call(table.adjudicate(&[0])).await, FailedPrecondition, "SESSION_OVER");

    let table = engine.start(NOUGHTS).await;
    let drawn = engine.call(table.adjudicate(&[])).await.unwrap().session.unwrap();
    assert_eq!((drawn.winners.len(), &drawn.end_reason[..]), (0, "adjudication"));
}

async fn time_is_given_and_taken(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let adjust = async |table: &Table, seat, seconds| {
        engine.call(table.adjust_clock(seat, seconds)).await.unwrap().session.unwrap()
    };
    let per_move = engine.create(clocked(NOUGHTS, [0, 0, 0, 20])).await;
    assert_eq!(deadlines(&adjust(&per_move, 0, 15).await), [Some(35), None]);
    assert_eq!(deadlines(&engine.play(&per_move, &["a1", "b1"]).await), [Some(20), None]);
    engine.call(per_move.abort()).await.unwrap();

    let table = engine.create(clocked(NOUGHTS, [60, 0, 0, 0])).await;
    engine.advance_seconds(10.0);
    assert_eq!(remaining(&adjust(&table, 1, -20).await), [50.0, 40.0]);
    assert_eq!(deadlines(&adjust(&table, 0, 30).await), [Some(80), None]);
    engine.advance_seconds(79.0);
    engine.play(&table, &["a1"]).await;
    assert_eq!(remaining(&adjust(&table, 1, -3600).await), [1.0, 0.0]);
    engine.until_listed_as(pb::SessionStatus::Finished).await;
    assert_eq!(engine.get(&table, "").await.end_reason, "time");
}

async fn a_pause_stops_play_clocks_and_expiry(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES, ("move_timeout", "1h")]).await;
    let table = engine.create(clocked(NOUGHTS, [60, 0, 0, 0])).await;
    let offered =
        engine.call(offer(&table, 0, pb::OfferKind::Draw)).await.unwrap().session.unwrap();
    engine.advance_seconds(10.0);
    let paused = engine.call(table.pause()).await.unwrap().session.unwrap();
    assert_eq!((paused.paused, deadlines(&paused)), (true, vec![None, None]));
    engine.advance_seconds(7200.0);
    assert_eq!(view(&engine.get(&table, &table.tokens[0]).await).legal_moves.len(), 0);
    for outcome in [
        engine.call(table.submit(0, "a1")).await.map(drop),
        engine.call(table.resign(1)).await.map(drop),
        engine.call(offer(&table, 1, pb::OfferKind::Draw)).await.map(drop),
        engine.call(answer(&table, 1, offered.version, true)).await.map(drop),
        engine.call(table.pause()).await.map(drop),
    ] {
        assert_refused(outcome, FailedPrecondition, "SESSION_PAUSED");
    }
    let resumed = engine.call(table.resume()).await.unwrap().session.unwrap();
    assert_eq!((resumed.paused, deadlines(&resumed)), (false, vec![Some(50), None]));
    assert_eq!(resumed.offer, offered.offer);
    assert_refused(engine.call(table.resume()).await, FailedPrecondition, "SESSION_NOT_PAUSED");
    let before_pause = pb::SubmitMoveRequest { expected_version: Some(2), ..table.submit(0, "a1") };
    engine.submit(before_pause).await.unwrap();
}

async fn a_seat_is_handed_to_a_person_and_to_a_bot(store: TestStore) {
    let engine = store.serve().await;
    let mut table = engine.start(NOUGHTS).await;
    let mut watch = engine.watch(&table, &table.tokens[0], None).await;
    watch.next().await;
    engine.call(offer(&table, 0, pb::OfferKind::Draw)).await.unwrap();
    watch.next().await;
    let replaced = engine.call(table.replace(0, "Cy")).await.unwrap();
    let session = replaced.session.unwrap();
    assert_eq!((&session.seats[0].name[..], &session.seats[0].player_id[..]), ("Cy", "Cy"));
    assert_eq!(session.offer, None);
    assert_refused(watch.try_next().await, PermissionDenied, "BAD_TOKEN");
    assert_refused(engine.call(table.submit(0, "a1")).await, PermissionDenied, "BAD_TOKEN");
    table.tokens[0] = replaced.seat_token;
    let played = engine.play(&table, &["a1"]).await;

    let to_bot = pb::ReplaceSeatRequest { bot: "random".into(), ..table.replace(1, "") };
    assert_eq!(engine.call(to_bot).await.unwrap().seat_token, "");
    let steps = engine
        .watch(&table, &table.owner, Some(played.version))
        .await
        .until(played.version + 2)
        .await;
    assert_eq!(to_move(steps[1].session.as_ref().unwrap()), 0);
    table.tokens[1] = engine.call(table.replace(1, "Di")).await.unwrap().seat_token;
    assert_eq!(engine.call(table.resign(1)).await.unwrap().session.unwrap().winners, [0]);
}

#[tokio::test]
async fn time_for_a_seats_next_move_outlasts_the_end_of_a_game() {
    let engine = ManualClockEngine::on(TestStore::memory(), &[NO_OUTAGES]).await;
    let r#match = match_format(Format::Games(2));
    let table = engine
        .create(pb::CreateSessionRequest { r#match, ..clocked(NOUGHTS, [0, 0, 0, 60]) })
        .await;
    engine.call(table.adjust_clock(1, 600)).await.unwrap();
    let next = engine.call(table.resign(0)).await.unwrap().session.unwrap();
    assert_eq!(remaining(&next), [60.0, 660.0]);
}

#[tokio::test]
async fn filling_the_last_open_seat_starts_the_game() {
    let engine = TestStore::memory().serve().await;
    let table = engine.create(open_seats(NOUGHTS, &[false, true])).await;
    for outcome in [
        engine.call(table.pause()).await.map(drop),
        engine.call(table.adjudicate(&[0])).await.map(drop),
    ] {
        assert_refused(outcome, FailedPrecondition, "SESSION_NOT_STARTED");
    }
    let to_bot = pb::ReplaceSeatRequest { bot: " Casual".into(), ..table.replace(1, "") };
    let session = engine.call(to_bot).await.unwrap().session.unwrap();
    assert_eq!(
        (session.status(), &session.seats[1].bot[..]),
        (pb::SessionStatus::Active, "casual")
    );
}

#[tokio::test]
async fn bad_input_and_other_roles_change_nothing() {
    let engine = TestStore::memory().serve().await;
    let table = engine.create(clocked(NOUGHTS, [600, 0, 0, 0])).await;
    let both = pb::ReplaceSeatRequest { bot: "random".into(), ..table.replace(0, "Cy") };
    for outcome in [
        engine.call(table.adjudicate(&[2])).await.map(drop),
        engine.call(table.adjudicate(&[u32::MAX])).await.map(drop),
        engine.call(table.adjudicate(&[0, 0])).await.map(drop),
        engine.call(table.adjust_clock(2, 5)).await.map(drop),
        engine.call(table.adjust_clock(0, 0)).await.map(drop),
        engine.call(table.adjust_clock(0, i64::MIN)).await.map(drop),
        engine.call(table.replace(u32::MAX, "Cy")).await.map(drop),
        engine.call(table.replace(0, "")).await.map(drop),
        engine.call(both).await.map(drop),
    ] {
        assert_refused(outcome, InvalidArgument, "INVALID_FIELD");
    }
    let player = Table { owner: table.tokens[0].clone(), ..table.clone() };
    for outcome in [
        engine.call(player.adjudicate(&[0])).await.map(drop),
        engine.call(player.adjust_clock(0, 5)).await.map(drop),
        engine.call(player.pause()).await.map(drop),
        engine.call(player.resume()).await.map(drop),
        engine.call(player.replace(1, "Cy")).await.map(drop),
    ] {
        assert_refused(outcome, PermissionDenied, "WRONG_ROLE");
    }
    assert_eq!(engine.get(&table, &table.owner).await, table.created);
    let untimed = engine.start(NOUGHTS).await;
    assert_refused(engine.call(untimed.adjust_clock(0, 5)).await, FailedPrecondition, "NO_CLOCK");
}

async fn the_owners_calls_survive_a_kill_and_are_answered_alike_again(store: TestStore) {
    let mut engine = store.launch().start();
    let table = engine.client().create(clocked(NOUGHTS, [600, 0, 0, 0])).await;
    let requests = (
        table.pause(),
        table.adjust_clock(0, 5),
        table.replace(1, "Cy"),
        table.resume(),
        table.adjudicate(&[1]),
    );
    let send_all = async |client: Client| {
        let (pause, adjust, replace, resume, adjudicate) = requests.clone();
        (
            client.call(pause).await.unwrap(),
            client.call(adjust).await.unwrap(),
            client.call(replace).await.unwrap(),
            client.call(resume).await.unwrap(),
            client.call(adjudicate).await.unwrap(),
        )
    };
    let first = send_all(engine.client()).await;
    engine.restart();
    assert_eq!(send_all(engine.client()).await, first);
    let other = pb::AdjudicateSessionRequest { winners: vec![0], ..requests.4 };
    assert_refused(engine.client().call(other).await, InvalidArgument, "REQUEST_ID_REUSED");
}

#[tokio::test]
async fn a_moderated_session_exports_verifies_and_imports() {
    let engine = ManualClockEngine::on(TestStore::memory(), &[NO_OUTAGES]).await;
    let mut request = clocked(BACKGAMMON, [60, 0, 0, 0]);
    request.seats =
        ["Ann", "Bob"].map(|name| pb::SeatSpec { name: name.into(), ..Default::default() }).into();
    let mut table = engine.create(request).await;
    let seat = to_move(&table.created);
    engine.call(table.adjust_clock(seat as u32, 60)).await.unwrap();
    engine.call(table.pause()).await.unwrap();
    engine.advance_seconds(500.0);
    let replace =
        pb::ReplaceSeatRequest { player_id: "user-7".into(), ..table.replace(seat as u32, "Cy") };
    table.tokens[seat] = engine.call(replace).await.unwrap().seat_token;
    engine.call(table.resume()).await.unwrap();
    engine.advance_seconds(100.0);
    let mine = engine.get(&table, &table.tokens[seat]).await;
    engine.play(&table, &[&view(&mine).legal_moves[0]]).await;
    engine.call(table.adjudicate(&[1])).await.unwrap();

    let record = export(&engine, &table).await;
    assert_eq!(record["seats"][seat]["name"], ["Ann", "Bob"][seat]);
    assert!(!record.to_string().contains("user-7"));
    let (code, said) = verify(&record, &[]);
    assert_eq!(code, 0, "{said}");
    let mut less_time = record.clone();
    less_time["events"][3]["ms"] = json!(1);
    assert_eq!(verify(&less_time, &[]).0, 1);

    let (session_id, format) = (table.id.clone(), "mat".into());
    let mat = engine.call(pb::ExportSessionRequest { session_id, format, ..Default::default() });
    for data in [record.to_string().into_bytes(), mat.await.unwrap().data] {
        let imported = engine.call(pb::ImportSessionRequest { data, ..Default::default() }).await;
        assert_eq!(imported.unwrap().session.unwrap().winners, [1]);
    }
}
