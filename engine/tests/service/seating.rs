//! Leaving a waiting table, and declining an invitation.

use parlor_proto::v1::event::Kind;
use tonic::Code::{FailedPrecondition, PermissionDenied};

use crate::kind;
use crate::support::*;
use crate::verifying::{check_dice, export, verify};

on_every_store!(
    a_player_who_joined_leaves_and_the_seat_is_open_again,
    the_host_cancels_and_an_invitee_declines,
);

/// A finished game, one of whose seats was taken, left and taken again.
async fn left_and_retaken(engine: &Client) -> Table {
    let mut table = engine.create(open_seats(BACKGAMMON, &[true, true])).await;
    let join = pb::JoinSessionRequest { entropy: b"eve".into(), ..table.join("") };
    let token = engine.call(join).await.unwrap().seat_token;
    let mut watch = engine.watch(&table, &token, None).await;
    watch.next().await;

    let leave = table.leave(&token);
    let left = engine.call(leave.clone()).await.unwrap();
    let session = left.session.as_ref().unwrap();
    assert!(session.seats[0].open && session.status() == pb::SessionStatus::Waiting);
    assert_refused(watch.try_next().await, PermissionDenied, "BAD_TOKEN");
    assert_refused(engine.call(table.leave(&token)).await, PermissionDenied, "BAD_TOKEN");

    for (seat, name) in ["Ann", "Bob"].into_iter().enumerate() {
        table.tokens[seat] = engine.call(table.join(name)).await.unwrap().seat_token;
    }
    assert_eq!(engine.call(leave).await.unwrap(), left);
    let too_late = engine.call(table.leave(&table.tokens[0])).await;
    assert_refused(too_late, FailedPrecondition, "SESSION_STARTED");
    engine.call(table.resign(0)).await.unwrap();
    table
}

async fn a_player_who_joined_leaves_and_the_seat_is_open_again(store: TestStore) {
    let engine = store.serve().await;
    let table = left_and_retaken(&engine).await;
    let history = engine.history(&table, &table.owner).await;
    assert_eq!(kind(&history[2]), &Kind::Left(pb::Left { seat: 0 }));
    let (code, said) = verify(&export(&engine, &table).await, &[]);
    assert_eq!(code, 0, "{said}");
}

#[tokio::test]
#[ignore = "needs Python"]
async fn the_entropy_of_a_player_who_left_is_not_in_the_dice() {
    let engine = TestStore::memory().serve().await;
    let (code, said) = check_dice(&export(&engine, &left_and_retaken(&engine).await).await);
    assert_eq!(code, 0, "{said}");
}

async fn the_host_cancels_and_an_invitee_declines(store: TestStore) {
    let engine = store.serve().await;
    for reason in ["cancelled", "declined"] {
        let table = engine.create(open_seats(NOUGHTS, &[false, true])).await;
        assert_refused(
            engine.call(table.leave(&table.owner)).await,
            PermissionDenied,
            "WRONG_ROLE",
        );
        assert_refused(engine.call(table.leave("")).await, PermissionDenied, "BAD_TOKEN");
        let leave =
            table.leave(if reason == "declined" { &table.invite_code } else { &table.tokens[0] });
        let left = engine.call(leave.clone()).await.unwrap();
        let session = left.session.as_ref().unwrap();
        assert_eq!(
            (session.status(), &session.end_reason[..]),
            (pb::SessionStatus::Aborted, reason)
        );
        assert_eq!(engine.call(leave).await.unwrap(), left);
    }
}
