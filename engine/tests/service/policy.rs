//! Rated play: what a policy forbids, the time for a first move, and the spectators' token.

use tonic::Code::{FailedPrecondition, InvalidArgument, PermissionDenied};

use crate::clocks::{clocked, deadlines, remaining, seconds};
use crate::support::*;
use crate::timed::{ManualClockEngine, NO_OUTAGES};
use crate::verifying::{export, verify};
use crate::{answer, offer};

on_every_store!(
    a_policy_forbids_hints_offers_and_uninvited_joins,
    no_clock_runs_before_a_first_move_and_a_no_show_is_aborted,
    the_spectators_token_watches_and_does_nothing_else,
    a_draw_until_reply_outlasts_its_makers_move_and_no_other,
);
on_every_store!(durable: an_outage_does_not_use_up_the_time_for_a_first_move);

fn with_first_move(request: pb::CreateSessionRequest, allowed: i64) -> pb::CreateSessionRequest {
    let policy = pb::Policy { first_move: seconds(allowed), ..Default::default() };
    pb::CreateSessionRequest { policy: Some(policy), public: true, ..request }
}

async fn a_policy_forbids_hints_offers_and_uninvited_joins(store: TestStore) {
    let engine = store.serve().await;
    let no_offers = vec![pb::OfferKind::Takeback.into()];
    let policy = pb::Policy { no_hints: true, no_offers, invite_only: true, first_move: None };
    let request = pb::CreateSessionRequest {
        policy: Some(policy.clone()),
        public: true,
        request_id: unique_id(),
        ..open_seats(NOUGHTS, &[false, true])
    };
    let mut table = engine.create(request.clone()).await;
    assert_eq!(engine.get(&table, "").await.policy, Some(policy));
    let unrated = pb::CreateSessionRequest { policy: None, ..request };
    assert_refused(engine.call(unrated).await, InvalidArgument, "REQUEST_ID_REUSED");

    let stranger = pb::JoinSessionRequest { invite_code: String::new(), ..table.join("Eve") };
    assert_refused(engine.call(stranger).await, FailedPrecondition, "FORBIDDEN_BY_POLICY");
    table.tokens[1] = engine.call(table.join("Bob")).await.unwrap().seat_token;
    let played = engine.play(&table, &["a1"]).await;
    let (session_id, seat_token) = (table.id.clone(), table.tokens[1].clone());
    let hint = pb::SuggestMoveRequest { session_id, seat_token, ..Default::default() };
    assert_refused(engine.call(hint).await, FailedPrecondition, "FORBIDDEN_BY_POLICY");
    let takeback = offer(&table, 0, pb::OfferKind::Takeback);
    assert_refused(engine.call(takeback).await, FailedPrecondition, "FORBIDDEN_BY_POLICY");
    let draw = engine.call(offer(&table, 0, pb::OfferKind::Draw)).await.unwrap();
    assert_eq!(draw.session.unwrap().version, played.version + 1);
}

#[tokio::test]
async fn a_bad_policy_is_refused() {
    let engine = TestStore::memory().serve().await;
    for policy in [
        pb::Policy { no_offers: vec![0], ..Default::default() },
        pb::Policy { no_offers: vec![9], ..Default::default() },
        pb::Policy { first_move: seconds(-1), ..Default::default() },
        pb::Policy { first_move: seconds(i64::MAX), ..Default::default() },
    ] {
        let request = pb::CreateSessionRequest { policy: Some(policy), ..new_session(NOUGHTS) };
        let why = assert_refused(engine.call(request).await, InvalidArgument, "INVALID_FIELD");
        assert!(why.contains("policy."), "{why}");
    }
}

async fn no_clock_runs_before_a_first_move_and_a_no_show_is_aborted(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let table = engine.create(with_first_move(clocked(NOUGHTS, [10, 0, 0, 0]), 30)).await;
    assert_eq!(deadlines(&table.created), [None, None]);
    engine.advance_seconds(29.0);
    assert_eq!(remaining(&engine.play(&table, &["a1"]).await), [10.0, 10.0]);

    engine.advance_seconds(20.0);
    let offered =
        engine.call(offer(&table, 1, pb::OfferKind::Draw)).await.unwrap().session.unwrap();
    let due = offered.seats[1].first_move_deadline.unwrap();
    assert_eq!(due.seconds - offered.update_time.unwrap().seconds, 10);
    engine.advance_seconds(10.0);
    engine.until_listed_as(pb::SessionStatus::Aborted).await;
    let ended = engine.get(&table, "").await;
    assert_eq!(ended.end_reason, "no first move from seat 1");
    assert_eq!((ended.winners.len(), ended.results.len()), (0, 0));
    let (code, said) = verify(&export(&engine, &table).await, &[]);
    assert_eq!(code, 0, "{said}");

    let mut table = engine.create(with_first_move(clocked(NOUGHTS, [10, 0, 0, 0]), 30)).await;
    engine.advance_seconds(29.0);
    table.tokens[0] = engine.call(table.replace(0, "Cy")).await.unwrap().seat_token;
    engine.advance_seconds(29.0);
    assert_eq!(deadlines(&engine.play(&table, &["a1", "b1"]).await), [Some(10), None]);
}

async fn an_outage_does_not_use_up_the_time_for_a_first_move(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[]).await;
    let table = engine.create(with_first_move(new_session(NOUGHTS), 30)).await;
    let engine = engine.restart_after(600.0).await;
    assert_eq!(engine.play(&table, &["a1"]).await.status(), pb::SessionStatus::Active);
}

async fn the_spectators_token_watches_and_does_nothing_else(store: TestStore) {
    let engine = store.serve().await;
    let mut request = open_seats(NOUGHTS, &[false, true]);
    request.seats[0].player_id = "user-7".into();
    let table = engine.create(request).await;
    let token = &table.spectator;
    let only = Table { tokens: vec![token.clone(); 2], owner: token.clone(), ..table.clone() };
    let join = pb::JoinSessionRequest { invite_code: token.clone(), ..table.join("Eve") };
    assert_refused(engine.call(join).await, PermissionDenied, "BAD_TOKEN");
    assert_refused(engine.call(table.leave(token)).await, PermissionDenied, "WRONG_ROLE");
    engine.call(table.join("Bob")).await.unwrap();

    let seen = engine.history(&table, token).await.pop().unwrap().session.unwrap();
    assert_eq!((seen.viewer_seat, view(&seen).legal_moves.len()), (None, 0));
    assert_eq!(seen.seats[0].player_id, "");
    let (session_id, seat_token) = (table.id.clone(), token.clone());
    let export = pb::ExportSessionRequest { session_id, seat_token, ..Default::default() };
    for outcome in [
        engine.call(export).await.map(drop),
        engine.call(only.submit(0, "b2")).await.map(drop),
        engine.call(only.abort()).await.map(drop),
        engine.call(only.pause()).await.map(drop),
        engine.call(only.replace(0, "Eve")).await.map(drop),
        engine.call(only.rematch(0)).await.map(drop),
        engine.call(only.delete()).await.map(drop),
    ] {
        assert_refused(outcome, PermissionDenied, "WRONG_ROLE");
    }
}

async fn a_draw_until_reply_outlasts_its_makers_move_and_no_other(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let lasting = |kind| pb::MakeOfferRequest { until_reply: true, ..offer(&table, 0, kind) };
    engine.call(lasting(pb::OfferKind::Draw)).await.unwrap();
    assert!(engine.play(&table, &["a1"]).await.offer.unwrap().until_reply);
    assert_eq!(engine.play(&table, &["b1"]).await.offer, None);

    let takeback = engine.call(lasting(pb::OfferKind::Takeback)).await;
    assert_refused(takeback, InvalidArgument, "INVALID_FIELD");
    engine.call(lasting(pb::OfferKind::Draw)).await.unwrap();
    let open = engine.play(&table, &["a2"]).await.offer.unwrap();
    let ended = engine.call(answer(&table, 1, open.version, true)).await.unwrap().session.unwrap();
    assert_eq!(ended.end_reason, "agreement");
    let (code, said) = verify(&export(&engine, &table).await, &[]);
    assert_eq!(code, 0, "{said}");
}
