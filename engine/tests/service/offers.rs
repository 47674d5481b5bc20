//! Draws, takebacks and concessions.

use parlor_proto::v1::OfferKind::{Concession, Draw, Takeback};
use parlor_proto::v1::event::Kind;
use tonic::Code;

use crate::support::*;
use crate::{answer, assert_says, kind, moves_in, offer, offer_and_accept};

on_every_store!(
    an_agreed_draw_ends_the_game,
    a_takeback_is_a_new_event,
    an_offer_lapses_with_the_next_move_and_does_not_void_it,
);

async fn make(engine: &Client, request: pb::MakeOfferRequest) -> pb::Offer {
    engine.call(request).await.unwrap().session.unwrap().offer.unwrap()
}

async fn assert_not_allowed(engine: &Client, request: pb::MakeOfferRequest, words: &str) {
    let refused = engine.call(request).await;
    assert_says(&assert_refused(refused, Code::FailedPrecondition, "OFFER_NOT_ALLOWED"), &[words]);
}

async fn an_agreed_draw_ends_the_game(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let made = make(&engine, offer(&table, 1, Draw)).await;
    assert_eq!((made.version, made.seat, &made.waiting_for[..]), (3, 1, &[0][..]));
    let own = engine.call(answer(&table, 1, made.version, true)).await;
    assert_refused(own, Code::FailedPrecondition, "NO_SUCH_OFFER");

    let accept = pb::AnswerOfferRequest { request_id: "yes".into(), ..answer(&table, 0, 3, true) };
    let ended = engine.call(accept.clone()).await.unwrap().session.unwrap();
    let result = pb::Result {
        winners: vec![],
        points: vec![0, 0],
        reason: "agreement".into(),
        all_lost: false,
    };
    assert_eq!((view(&ended).result.as_ref(), ended.offer.as_ref()), (Some(&result), None));
    assert_eq!(engine.call(accept).await.unwrap().session.unwrap(), ended);
    let replayed = engine.history(&table, &table.tokens[0]).await;
    assert_eq!(replayed.last().unwrap().session, Some(ended));
}

async fn a_takeback_is_a_new_event(store: TestStore) {
    let engine = store.serve_with(&[("idle_timeout", "10ms")]).await;
    let table = engine.start(NOUGHTS).await;
    let mut live = engine.watch(&table, &table.tokens[0], Some(0)).await;
    let after_two = engine.play(&table, &["a1", "b1"]).await;
    let seen = engine.play(&table, &["a2", "b2"]).await.version;

    let back = offer_and_accept(&engine, &table, offer(&table, 0, Takeback)).await;
    assert_eq!((&view(&back).position, to_move(&back)), (&view(&after_two).position, 0));
    let meant_earlier =
        pb::SubmitMoveRequest { expected_version: Some(seen), ..table.submit(0, "a3") };
    assert_refused(engine.submit(meant_earlier).await, Code::Aborted, "STALE_VERSION");
    offer_and_accept(&engine, &table, offer(&table, 1, Takeback)).await;
    let last = engine.play(&table, &["c3"]).await;

    let events = live.until(last.version).await;
    assert_eq!(moves_in(&events), ["a1", "b1", "a2", "b2", "c3"]);
    assert_eq!(kind(&events[8]), &Kind::TookBack(pb::TookBack { to_version: after_two.version }));
    assert_eq!(events, engine.history(&table, &table.tokens[0]).await);
    drop(live);
    eventually("it has left memory", async || engine.engine.sessions_in_memory() == 0).await;
    assert_eq!(engine.get(&table, &table.tokens[1]).await, last);
}

async fn an_offer_lapses_with_the_next_move_and_does_not_void_it(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let made = make(&engine, offer(&table, 1, Draw)).await;
    let unaware = pb::SubmitMoveRequest { expected_version: Some(2), ..table.submit(0, "a1") };
    assert_eq!(engine.submit(unaware).await.unwrap().offer, None);

    let late = pb::MakeOfferRequest { expected_version: Some(3), ..offer(&table, 1, Draw) };
    assert_refused(engine.call(late).await, Code::Aborted, "STALE_VERSION");
    make(&engine, offer(&table, 1, Draw)).await;
    let to_the_first = engine.call(answer(&table, 0, made.version, true)).await;
    assert_refused(to_the_first, Code::FailedPrecondition, "NO_SUCH_OFFER");
}

#[tokio::test]
async fn offers_cannot_be_spammed() {
    let engine = TestStore::memory().serve().await;
    let table = engine.create(crate::cubeless()).await;
    for _ in 0..10 {
        let made = make(&engine, offer(&table, 0, Draw)).await;
        assert_not_allowed(&engine, offer(&table, 0, Concession), "must be answered first").await;
        let declined = engine.call(answer(&table, 1, made.version, false)).await.unwrap();
        assert_not_allowed(&engine, offer(&table, 0, Draw), "only after a move").await;
        let seat = to_move(&declined.session.unwrap());
        let mine = engine.get(&table, &table.tokens[seat]).await;
        engine.play(&table, &[&view(&mine).legal_moves[0]]).await;
    }
    let eleventh = engine.call(offer(&table, 0, Draw)).await;
    assert_refused(eleventh, Code::ResourceExhausted, "LIMIT_EXCEEDED");
    let withdrawn = make(&engine, offer(&table, 1, Draw)).await;
    let session = engine.call(answer(&table, 1, withdrawn.version, false)).await.unwrap().session;
    assert_eq!(session.unwrap().offer, None);
}

#[tokio::test]
async fn a_takeback_cannot_cross_a_roll() {
    let engine = TestStore::memory().serve().await;
    let table = engine.start(BACKGAMMON).await;
    let seat = to_move(&table.created);
    assert_not_allowed(&engine, offer(&table, seat, Takeback), "no move to take back").await;
    let opening = engine.get(&table, &table.tokens[seat]).await;
    let play = &view(&opening).legal_moves[0];
    engine.play(&table, &[play]).await;
    let back = offer_and_accept(&engine, &table, offer(&table, seat, Takeback)).await;
    assert_eq!(view(&back).position, view(&opening).position, "the same dice");
    engine.play(&table, &[play, "roll"]).await;
    assert_not_allowed(&engine, offer(&table, seat, Takeback), "cannot cross a roll").await;
    assert_not_allowed(&engine, offer(&table, 1 - seat, Takeback), "cannot cross a roll").await;
}

#[tokio::test]
async fn a_lone_player_takes_back_at_once() {
    let engine = TestStore::memory().serve().await;
    let table = engine.start("peg-solitaire").await;
    let start = engine.get(&table, &table.tokens[0]).await;
    for _ in 0..12 {
        engine.play(&table, &[&view(&start).legal_moves[0]]).await;
        let back = engine.call(offer(&table, 0, Takeback)).await.unwrap().session.unwrap();
        assert_eq!(back.view, start.view);
    }
    assert_not_allowed(&engine, offer(&table, 0, Draw), "nobody").await;
}

#[tokio::test]
async fn a_concession_is_worth_its_value_times_the_cube() {
    let engine = TestStore::memory().serve().await;
    let position = "4HPwATDgc/ABMA".into();
    let table =
        engine.create(pb::CreateSessionRequest { position, ..new_session(BACKGAMMON) }).await;
    engine.play(&table, &["double", "take"]).await;
    let at =
        |value: &str| pb::MakeOfferRequest { value: value.into(), ..offer(&table, 1, Concession) };
    assert_not_allowed(&engine, at("gamon"), "did you mean gammon?").await;
    let single = make(&engine, at("")).await;
    assert_eq!((&single.value[..], single.points), ("single", 2));
    engine.call(answer(&table, 0, single.version, false)).await.unwrap();
    let ended = offer_and_accept(&engine, &table, at("backgammon")).await;
    let result = pb::Result {
        winners: vec![0],
        points: vec![6, 0],
        reason: "concession".into(),
        all_lost: false,
    };
    assert_eq!(ended.results, [result]);

    let plain = engine.start(NOUGHTS).await;
    assert_not_allowed(&engine, offer(&plain, 0, Concession), "resign instead").await;
}
