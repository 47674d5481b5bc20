//! What a tenant's key can do for its players: `as_seat`, and `player_id` on a join.

use tonic::Code::{FailedPrecondition, InvalidArgument, NotFound, Unauthenticated};

use crate::feed::with_two_tenants;
use crate::support::*;
use crate::{answer, offer};

on_every_store!(
    a_backend_plays_a_whole_session_without_a_token,
    a_join_with_a_player_id_respects_reserved_seats
);

/// The request, with `as_seat` in place of its token.
macro_rules! as_seat {
    ($seat:expr, $request:expr) => {{
        let mut request = $request;
        (request.seat_token, request.as_seat) = (String::new(), Some($seat));
        request
    }};
}

async fn a_backend_plays_a_whole_session_without_a_token(store: TestStore) {
    let (engine, [acme, other]) = with_two_tenants(store.launch());
    let table =
        acme.create(pb::CreateSessionRequest { public: true, ..new_session(NOUGHTS) }).await;
    let get = as_seat!(0, table.get(""));
    let seen = acme.call(get.clone()).await.unwrap().session.unwrap();
    assert_eq!(seen, acme.get(&table, &table.tokens[0]).await);
    assert_refused(other.call(get.clone()).await, NotFound, "SESSION_NOT_FOUND");
    assert_refused(engine.client().call(get).await, Unauthenticated, "API_KEY_NEEDED");
    assert_refused(acme.call(as_seat!(2, table.get(""))).await, InvalidArgument, "INVALID_FIELD");
    let both = pb::GetSessionRequest { as_seat: Some(1), ..table.get(&table.tokens[0]) };
    assert_refused(acme.call(both).await, InvalidArgument, "INVALID_FIELD");

    let hint = pb::SuggestMoveRequest { session_id: table.id.clone(), ..Default::default() };
    assert_eq!(acme.call(as_seat!(0, hint)).await.unwrap().version, seen.version);
    let mut watch = acme.call(as_seat!(1, table.watch("", Some(seen.version)))).await.unwrap();
    let first = pb::SubmitMoveRequest { request_id: "1".into(), ..table.submit(0, "a1") };
    let moved = acme.call(as_seat!(0, first.clone())).await.unwrap();
    assert_eq!(acme.call(first.clone()).await.unwrap(), moved);
    assert_eq!(view(&watch.next().await.session.unwrap()).legal_moves.len(), 8);
    let draw = acme.call(as_seat!(0, offer(&table, 0, pb::OfferKind::Draw))).await.unwrap();
    acme.call(as_seat!(1, answer(&table, 1, draw.session.unwrap().version, false))).await.unwrap();

    acme.call(pb::ReplaceSeatRequest { bot: "random".into(), ..table.replace(0, "") })
        .await
        .unwrap();
    assert_eq!(acme.call(as_seat!(0, first)).await.unwrap(), moved);
    assert_refused(
        acme.call(as_seat!(0, table.resign(0))).await,
        FailedPrecondition,
        "SEAT_NOT_HELD",
    );
    assert_refused(
        acme.call(as_seat!(0, table.get(""))).await,
        FailedPrecondition,
        "SEAT_NOT_HELD",
    );
    acme.call(as_seat!(1, table.resign(1))).await.unwrap();
    let export = pb::ExportSessionRequest { session_id: table.id.clone(), ..Default::default() };
    acme.call(as_seat!(1, export)).await.unwrap();
    assert_refused(other.call(as_seat!(1, table.rematch(1))).await, NotFound, "SESSION_NOT_FOUND");
    assert_eq!(acme.call(as_seat!(1, table.rematch(1))).await.unwrap().seat, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn what_the_key_began_for_one_player_does_not_go_on_for_the_next() {
    let (_engine, [acme, _]) = with_two_tenants(TestStore::memory().launch());
    let table = acme.start(NOUGHTS).await;
    let mut watch = acme.call(as_seat!(0, table.watch("", Some(2)))).await.unwrap();
    acme.call(table.replace(0, "Cy")).await.unwrap();
    assert_refused(watch.try_next().await, tonic::Code::PermissionDenied, "BAD_TOKEN");
    let delayed = pb::SubmitMoveRequest { expected_version: Some(2), ..table.submit(0, "a1") };
    assert_refused(acme.call(as_seat!(0, delayed)).await, tonic::Code::Aborted, "STALE_VERSION");
}

async fn a_join_with_a_player_id_respects_reserved_seats(store: TestStore) {
    let (engine, [acme, other]) = with_two_tenants(store.launch());
    let mut request = open_seats(NOUGHTS, &[true, true]);
    request.seats[0].player_id = "ann".into();
    let table = acme.create(request).await;
    let join = |id: &str| pb::JoinSessionRequest { player_id: id.into(), ..table.join("") };
    assert_refused(engine.client().call(join("bob")).await, Unauthenticated, "API_KEY_NEEDED");
    assert_refused(other.call(join("bob")).await, NotFound, "SESSION_NOT_FOUND");
    let without_invite = pb::JoinSessionRequest { invite_code: String::new(), ..join(" bob ") };
    assert_eq!(acme.call(without_invite).await.unwrap().seat, 1);
    assert_refused(acme.call(join("eve")).await, FailedPrecondition, "TABLE_FULL");

    let listed = async |id: &str| {
        let request = pb::ListSessionsRequest { player_id: id.into(), ..Default::default() };
        acme.call(request).await.unwrap().sessions.len()
    };
    assert_eq!(acme.get(&table, "").await.seats[1].player_id, "bob");
    assert_eq!(listed("bob").await, 1);
    acme.call(as_seat!(1, table.leave(""))).await.unwrap();
    assert_eq!(listed("bob").await, 0);
    assert_refused(
        acme.call(as_seat!(1, table.leave(""))).await,
        FailedPrecondition,
        "SEAT_NOT_HELD",
    );
    let declined = acme.call(as_seat!(0, table.leave(""))).await.unwrap().session.unwrap();
    assert_eq!((&declined.end_reason[..], &declined.seats[0].player_id[..]), ("declined", ""));
}
