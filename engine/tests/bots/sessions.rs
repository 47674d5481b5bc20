//! Sessions with bots in their seats.

use std::collections::BTreeSet;

use parlor_proto::v1::match_format::Format;
use tonic::Code;

use crate::support::*;
use crate::{PEGS, next_move, wait_until_finished, with_bots, with_bots_at};

on_every_store!(a_bot_replies_to_a_move, bots_alone_play_a_match_out);

async fn a_bot_replies_to_a_move(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(with_bots(NOUGHTS, &["", " Strong\r\n"])).await;
    let seats = &table.created.seats;
    assert_eq!((&*seats[0].bot, &*seats[1].bot), ("", "strong"));
    assert_eq!((seats[1].open, seats[1].accepts_entropy), (false, false));
    assert_eq!((&*table.tokens[1], &*table.invite_code), ("", ""));

    let version = engine.submit(table.submit(0, "a1")).await.unwrap().version;
    let (reply, _) = next_move(&engine, &table, version).await;
    assert_eq!(reply, pb::Moved { seat: 1, r#move: "b2".into(), ..Default::default() });
}

async fn bots_alone_play_a_match_out(store: TestStore) {
    let engine = store.serve().await;
    let r#match = Some(pb::MatchFormat { format: Some(Format::Games(4)) });
    let request = pb::CreateSessionRequest { r#match, ..with_bots(NOUGHTS, &["strong", "strong"]) };
    let session = wait_until_finished(&engine, &engine.create(request).await).await;
    let reasons = Vec::from_iter(session.results.iter().map(|result| &*result.reason));
    assert_eq!(reasons, ["the board is full"; 4]);
}

#[tokio::test]
async fn bots_play_dice_games_and_one_player_games() {
    let engine = TestStore::memory().serve().await;
    let dice = engine.create(with_bots(BACKGAMMON, &["random", "casual"])).await;
    let puzzle = engine.create(with_bots(PEGS, &["strong"])).await;
    assert_eq!(wait_until_finished(&engine, &dice).await.winners.len(), 1);
    assert_eq!(wait_until_finished(&engine, &puzzle).await.winners, [0]);
}

#[tokio::test]
async fn a_bot_waits_for_an_open_seat_and_then_opens() {
    let engine = TestStore::memory().serve().await;
    let mut request = with_bots(NOUGHTS, &["casual", ""]);
    request.seats[1].open = true;
    let table = engine.create(request).await;
    assert_eq!(table.created.status(), pb::SessionStatus::Waiting);
    assert_eq!(engine.call(table.join("Ann")).await.unwrap().seat, 1);
    assert_eq!(next_move(&engine, &table, 0).await.0.seat, 0);
}

#[tokio::test]
async fn a_bot_plays_a_position_in_more_than_one_way() {
    let (engine, mut openings) = (TestStore::memory().serve().await, BTreeSet::new());
    eventually("two sessions open differently", async || {
        let table = engine.create(with_bots(NOUGHTS, &["strong", ""])).await;
        openings.insert(next_move(&engine, &table, 0).await.0.r#move);
        openings.len() > 1
    })
    .await;
}

#[tokio::test]
async fn an_unknown_bot_or_a_bot_in_an_open_seat_is_refused() {
    let engine = TestStore::memory().serve().await;
    let misspelt = engine.call(with_bots(NOUGHTS, &["", "stronk"])).await;
    let why = assert_refused(misspelt, Code::InvalidArgument, "INVALID_FIELD");
    assert_eq!(why, "there is no bot \"stronk\"; did you mean strong?");

    let mut request = with_bots(NOUGHTS, &["", "strong"]);
    request.seats[1].open = true;
    assert_refused(engine.call(request).await, Code::InvalidArgument, "INVALID_FIELD");
}

#[tokio::test]
async fn a_request_id_cannot_be_reused_with_another_bot() {
    let (engine, id) = (TestStore::memory().serve().await, unique_id());
    let with =
        |bot| pb::CreateSessionRequest { request_id: id.clone(), ..with_bots(NOUGHTS, &["", bot]) };
    assert_eq!(engine.create(with("strong")).await, engine.create(with("STRONG")).await);
    assert_refused(engine.call(with("casual")).await, Code::InvalidArgument, "REQUEST_ID_REUSED");
}

#[tokio::test]
async fn nobody_can_take_a_bots_seat() {
    let engine = TestStore::memory().serve().await;
    let table = engine.create(with_bots(NOUGHTS, &["", "strong"])).await;
    let (session_id, seat_token) = (table.id.clone(), table.owner.clone());
    let reset = pb::ResetSeatTokenRequest { session_id, seat_token, seat: 1, ..Default::default() };
    assert_refused(engine.call(reset).await, Code::FailedPrecondition, "SEAT_NOT_HELD");
    assert_refused(engine.call(table.submit(1, "a1")).await, Code::PermissionDenied, "BAD_TOKEN");
}

#[tokio::test]
async fn lists_and_records_say_which_seats_are_bots() {
    let engine = TestStore::memory().serve().await;
    let request = with_bots_at(NOUGHTS, &["strong", ""], "XX./OO./... X");
    let table = engine.create(pb::CreateSessionRequest { public: true, ..request }).await;
    wait_until_finished(&engine, &table).await;
    let bots =
        |seats: &[pb::Seat]| Vec::from_iter(seats.iter().map(|it| (it.bot.clone(), it.open)));
    let expected = [("strong".into(), false), (String::new(), false)];

    let listed = engine.call(pb::ListSessionsRequest::default()).await.unwrap().sessions;
    assert_eq!(bots(&listed[0].seats), expected);

    let (session_id, seat_token) = (table.id.clone(), table.owner.clone());
    let export =
        pb::ExportSessionRequest { session_id, seat_token, format: "json".into(), as_seat: None };
    let data = engine.call(export).await.unwrap().data;
    let record: serde_json::Value = serde_json::from_slice(&data).unwrap();
    assert_eq!(record["seats"][0]["bot"], "strong");
    let import = pb::ImportSessionRequest { format: "json".into(), data, ..Default::default() };
    assert_eq!(bots(&engine.call(import).await.unwrap().session.unwrap().seats), expected);
}
