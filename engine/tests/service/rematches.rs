//! `Rematch`.

use futures_util::future::join_all;
use tonic::Code::{FailedPrecondition, PermissionDenied};

use crate::clocks::clocked;
use crate::support::*;

on_every_store!(
    both_seats_claim_one_new_session_with_the_same_settings,
    claims_at_once_meet_in_one_session,
    a_rematch_is_declined_with_the_old_token,
);

async fn finished(engine: &Client, request: pb::CreateSessionRequest) -> Table {
    let table = engine.create(request).await;
    engine.call(table.resign(0)).await.unwrap();
    table
}

async fn both_seats_claim_one_new_session_with_the_same_settings(store: TestStore) {
    let engine = store.serve().await;
    let seat = |name: &str| pb::SeatSpec {
        name: name.into(),
        player_id: name.into(),
        ..Default::default()
    };
    let request = pb::CreateSessionRequest {
        seats: vec![seat("Ann"), seat("Bob")],
        labels: strings(&[("league", "a")]),
        policy: Some(pb::Policy { no_hints: true, ..Default::default() }),
        options: strings(&[("cube", "false")]),
        ..clocked(BACKGAMMON, [600, 5, 0, 0])
    };
    let old = finished(&engine, request).await;
    assert_eq!(engine.get(&old, &old.tokens[1]).await.rematch, None);

    let ann = old.rematch(0);
    let first = engine.call(ann.clone()).await.unwrap();
    let waiting = first.session.clone().unwrap();
    assert_eq!((first.seat, waiting.status()), (1, pb::SessionStatus::Waiting));
    let asked = engine.get(&old, &old.tokens[1]).await.rematch.unwrap();
    assert_eq!((&asked.session_id, &asked.asked[..]), (&waiting.id, &[0][..]));
    assert_eq!(engine.get(&old, "").await.rematch, None);
    assert_refused(engine.call(old.rematch(0)).await, FailedPrecondition, "SEAT_TAKEN");
    let new = Table { id: waiting.id.clone(), invite_code: String::new(), ..old.clone() };
    assert_refused(engine.call(new.join("Eve")).await, FailedPrecondition, "FORBIDDEN_BY_POLICY");

    let second = engine.call(old.rematch(1)).await.unwrap();
    assert_eq!((second.seat, &second.session.unwrap().id), (0, &new.id));
    assert_eq!(engine.call(ann).await.unwrap(), first);
    assert_eq!(engine.get(&new, &first.seat_token).await.viewer_seat, Some(1));
    assert_eq!(engine.get(&new, &old.tokens[0]).await.viewer_seat, None);

    let (was, is) = (&old.created, engine.get(&new, &old.owner).await);
    assert_eq!((is.status(), &is.rematch_of), (pb::SessionStatus::Active, &old.id));
    assert_eq!(Vec::from_iter(is.seats.iter().map(|it| &it.player_id)), ["Bob", "Ann"]);
    assert_eq!(
        (&is.options, &is.labels, &is.policy, is.clock),
        (&was.options, &was.labels, &was.policy, was.clock)
    );
    assert_ne!(is.dice_commitment, was.dice_commitment);
}

async fn claims_at_once_meet_in_one_session(store: TestStore) {
    let engine = store.serve().await;
    for _ in 0..10 {
        let old = finished(&engine, new_session(NOUGHTS)).await;
        let (ann, bob) = (old.rematch(0), old.rematch(1));
        let claims = [ann.clone(), bob.clone(), ann, bob].map(|request| engine.call(request));
        let answers = Vec::from_iter(join_all(claims).await.into_iter().map(Result::unwrap));
        assert_eq!(answers[..2], answers[2..]);
        assert_eq!(
            answers[0].session.as_ref().unwrap().id,
            answers[1].session.as_ref().unwrap().id
        );
    }
}

async fn a_rematch_is_declined_with_the_old_token(store: TestStore) {
    let engine = store.serve().await;
    let old = finished(&engine, new_session(NOUGHTS)).await;
    let id = engine.call(old.rematch(0)).await.unwrap().session.unwrap().id;
    let new = Table { id, ..old.clone() };
    assert_refused(engine.call(new.leave(&old.tokens[0])).await, PermissionDenied, "BAD_TOKEN");
    let declined = engine.call(new.leave(&old.tokens[1])).await.unwrap().session.unwrap();
    assert_eq!(declined.end_reason, "declined");
    assert_eq!(
        engine.get(&old, &old.owner).await.rematch.unwrap().status(),
        pb::SessionStatus::Aborted
    );
    assert_refused(engine.call(old.rematch(1)).await, FailedPrecondition, "SESSION_OVER");
}

#[tokio::test]
async fn a_bot_accepts_at_once() {
    let engine = TestStore::memory().serve().await;
    let mut request = open_seats(NOUGHTS, &[false, false]);
    request.seats[1].bot = "random".into();
    let old = finished(&engine, request).await;
    let claimed = engine.call(old.rematch(0)).await.unwrap();
    let new = Table { id: claimed.session.unwrap().id, ..old };
    let steps = engine.watch(&new, &claimed.seat_token, Some(0)).await.until(4).await;
    assert_eq!(to_move(steps[3].session.as_ref().unwrap()), 1);
}

#[tokio::test]
async fn only_a_seat_of_a_session_that_was_played_to_an_end_can_ask() {
    let engine = TestStore::memory().serve().await;
    let table = engine.start(NOUGHTS).await;
    assert_refused(engine.call(table.rematch(0)).await, FailedPrecondition, "SESSION_NOT_OVER");
    engine.call(table.abort()).await.unwrap();
    let owner = pb::RematchRequest { seat_token: table.owner.clone(), ..table.rematch(0) };
    assert_refused(engine.call(owner).await, PermissionDenied, "WRONG_ROLE");
    let waiting = engine.create(open_seats(NOUGHTS, &[false, true])).await;
    engine.call(waiting.abort()).await.unwrap();
    assert_refused(
        engine.call(waiting.rematch(0)).await,
        FailedPrecondition,
        "SESSION_NOT_STARTED",
    );
}
