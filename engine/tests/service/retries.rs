//! A call repeated with its `request_id` takes effect once, and gets the first answer.

use std::time::Duration;

use tokio::time::timeout;
use tonic::Code::{FailedPrecondition, InvalidArgument, NotFound};

use crate::support::*;
use crate::{cubeless, moves_in, with_request_id};

on_every_store!(
    a_retried_create_makes_no_duplicate,
    a_retried_join_gets_the_same_seat_and_token,
    a_retried_move_gets_its_first_answer_however_far_play_has_gone,
    a_retried_resignation_or_abort_is_not_told_that_the_session_is_over,
    an_id_is_refused_with_other_content,
    an_id_belongs_to_one_seat_and_a_refusal_does_not_use_it_up,
    no_retry_brings_a_deleted_session_back,
    a_move_that_timed_out_is_accepted_when_sent_again,
);

/// Gives a create a request id so that it can be retried, and makes it public so that it is listed.
pub fn repeatable_create(request: pb::CreateSessionRequest) -> pb::CreateSessionRequest {
    pb::CreateSessionRequest { request_id: unique_id(), public: true, ..request }
}

pub async fn count_listed(client: &Client) -> usize {
    client.call(pb::ListSessionsRequest::default()).await.unwrap().sessions.len()
}

async fn a_retried_create_makes_no_duplicate(store: TestStore) {
    let engine = store.serve().await;
    let request = repeatable_create(new_session(BACKGAMMON));
    let table = engine.create(request.clone()).await;
    assert_eq!(engine.create(request.clone()).await, table);
    engine.call(table.resign(0)).await.unwrap();
    assert_eq!(engine.create(request.clone()).await, table);
    assert_eq!(count_listed(&engine).await, 1);

    let without_id = pb::CreateSessionRequest { request_id: String::new(), ..request };
    let (one, other) = (engine.create(without_id.clone()).await, engine.create(without_id).await);
    assert!(one.id != other.id && one.owner != other.owner);
}

async fn a_retried_join_gets_the_same_seat_and_token(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(open_seats(NOUGHTS, &[true, true])).await;
    let request = pb::JoinSessionRequest { request_id: unique_id(), ..table.join("Ann") };
    let first = engine.call(request.clone()).await.unwrap();
    assert_eq!(engine.call(request.clone()).await.unwrap(), first);
    assert_eq!(engine.call(table.join("Bob")).await.unwrap().seat, 1);
    assert_eq!(engine.call(request).await.unwrap(), first);
}

async fn a_retried_move_gets_its_first_answer_however_far_play_has_gone(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let (mut answered, mut seen) = (Vec::new(), table.created.version);
    for (number, text) in QUICK_WIN.into_iter().enumerate() {
        let request = pb::SubmitMoveRequest {
            expected_version: Some(seen),
            include_text: true,
            ..with_request_id(table.submit(number % 2, text))
        };
        let answer = engine.submit(request.clone()).await.unwrap();
        seen = answer.version;
        answered.push((request, answer));
        for (request, answer) in &answered {
            assert_eq!(&engine.submit(request.clone()).await.unwrap(), answer);
        }
    }
    assert_eq!(moves_in(&engine.history(&table, &table.owner).await), QUICK_WIN);
}

async fn a_retried_resignation_or_abort_is_not_told_that_the_session_is_over(store: TestStore) {
    let engine = store.serve().await;
    let (resigned, aborted) = (engine.start(NOUGHTS).await, engine.start(NOUGHTS).await);
    let resign = pb::ResignRequest { request_id: "r".into(), ..resigned.resign(0) };
    assert_eq!(engine.call(resign.clone()).await.unwrap(), engine.call(resign).await.unwrap());
    let abort = pb::AbortSessionRequest { request_id: "r".into(), ..aborted.abort() };
    assert_eq!(engine.call(abort.clone()).await.unwrap(), engine.call(abort).await.unwrap());
}

async fn an_id_is_refused_with_other_content(store: TestStore) {
    let engine = store.serve().await;
    let create = repeatable_create(open_seats(NOUGHTS, &[false, true]));
    let table = engine.create(create.clone()).await;
    let join = pb::JoinSessionRequest { request_id: unique_id(), ..table.join("Bob") };
    engine.call(join.clone()).await.unwrap();
    let submit = with_request_id(table.submit(0, "b2"));
    let after = engine.submit(submit.clone()).await.unwrap();

    let resign = pb::ResignRequest { request_id: submit.request_id.clone(), ..table.resign(0) };
    for outcome in [
        engine.call(pb::CreateSessionRequest { public: false, ..create }).await.map(drop),
        engine.call(pb::JoinSessionRequest { name: "Cy".into(), ..join }).await.map(drop),
        engine.call(pb::SubmitMoveRequest { r#move: "a1".into(), ..submit }).await.map(drop),
        engine.call(resign).await.map(drop),
    ] {
        assert_refused(outcome, InvalidArgument, "REQUEST_ID_REUSED");
    }
    assert_eq!(engine.get(&table, &table.tokens[0]).await, after);
}

async fn an_id_belongs_to_one_seat_and_a_refusal_does_not_use_it_up(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let submit = |seat, text| {
        engine.submit(pb::SubmitMoveRequest { request_id: "1".into(), ..table.submit(seat, text) })
    };
    submit(0, "b2").await.unwrap();
    assert_refused(submit(1, "b2").await, FailedPrecondition, "ILLEGAL_MOVE");
    submit(1, "a1").await.unwrap();
    assert_eq!(moves_in(&engine.history(&table, &table.owner).await), ["b2", "a1"]);
}

async fn no_retry_brings_a_deleted_session_back(store: TestStore) {
    let engine = store.serve().await;
    let create = repeatable_create(new_session(NOUGHTS));
    let table = engine.create(create.clone()).await;
    engine.call(table.abort()).await.unwrap();
    let deleted = engine.call(table.delete()).await.unwrap();
    assert_eq!(engine.call(table.delete()).await.unwrap(), deleted);
    assert_refused(engine.call(create).await, NotFound, "SESSION_NOT_FOUND");
    let stranger = pb::DeleteSessionRequest { seat_token: "junk".into(), ..table.delete() };
    assert_refused(engine.call(stranger).await, NotFound, "SESSION_NOT_FOUND");
    assert_eq!(count_listed(&engine).await, 0);
}

/// The deadlines grow from zero, so that calls are cancelled before, during and after their
/// commits.
async fn a_move_that_timed_out_is_accepted_when_sent_again(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(cubeless()).await;
    let mut watch = engine.watch(&table, &table.owner, Some(0)).await;
    let (mut session, mut played) = (table.created.clone(), Vec::new());
    for deadline in (0..16).map(|step| Duration::from_micros(400 * step)) {
        let seat = to_move(&session);
        let text = view(&engine.get(&table, &table.tokens[seat]).await).legal_moves[0].clone();
        let request = with_request_id(table.submit(seat, &text));
        _ = timeout(deadline, engine.submit(request.clone())).await;
        session = engine.submit(request).await.unwrap();
        played.push(text);
    }
    let streamed = watch.until(session.version).await;
    assert_eq!(moves_in(&streamed), played);
    assert_eq!(engine.history(&table, &table.owner).await, streamed);
}
