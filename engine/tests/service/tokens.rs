//! What each token allows.

use tonic::Code::PermissionDenied;

use crate::support::*;

on_every_store!(
    a_private_session_opens_only_to_its_own_tokens,
    each_role_keeps_to_its_own_calls,
    each_viewer_sees_only_what_is_theirs,
    an_invite_code_is_spent_once_the_table_is_full,
    anyone_watches_and_joins_a_public_session,
);

/// The same table, as someone who has only this token would use it.
fn with_only_token(table: &Table, token: &str) -> Table {
    let (tokens, owner) = (vec![token.into(); 2], token.into());
    Table { tokens, owner, invite_code: token.into(), ..table.clone() }
}

async fn a_private_session_opens_only_to_its_own_tokens(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(open_seats(NOUGHTS, &[false, true])).await;
    let other = engine.create(open_seats(NOUGHTS, &[false, true])).await;
    let cut_short = &table.owner[1..];
    for token in ["", "junk", cut_short, &other.tokens[0], &other.owner, &other.invite_code] {
        let stranger = with_only_token(&table, token);
        for outcome in [
            engine.call(stranger.get(token)).await.map(drop),
            engine.call(stranger.watch(token, None)).await.map(drop),
            engine.call(stranger.join("Eve")).await.map(drop),
            engine.call(stranger.submit(0, "b2")).await.map(drop),
            engine.call(stranger.resign(0)).await.map(drop),
            engine.call(stranger.abort()).await.map(drop),
            engine.call(stranger.delete()).await.map(drop),
        ] {
            assert_refused(outcome, PermissionDenied, "BAD_TOKEN");
        }
    }
    let pasted = format!(" {}\r\n", table.owner.to_uppercase());
    assert_eq!(engine.get(&table, &pasted).await, table.created);
}

async fn each_role_keeps_to_its_own_calls(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let (owner, seat) =
        (with_only_token(&table, &table.owner), with_only_token(&table, &table.tokens[0]));
    for outcome in [
        engine.call(owner.submit(0, "b2")).await.map(drop),
        engine.call(owner.resign(0)).await.map(drop),
        engine.call(seat.abort()).await.map(drop),
        engine.call(seat.delete()).await.map(drop),
    ] {
        assert_refused(outcome, PermissionDenied, "WRONG_ROLE");
    }
    assert_eq!(engine.get(&table, &table.owner).await, table.created);
}

async fn each_viewer_sees_only_what_is_theirs(store: TestStore) {
    let engine = store.serve().await;
    let mut request = pb::CreateSessionRequest { public: true, ..open_seats(NOUGHTS, &[false; 2]) };
    request.seats[0].player_id = "user-7".into();
    let table = engine.create(request).await;
    for (token, seat, moves, player_id) in [
        (table.tokens[0].as_str(), Some(0), 9, ""),
        (&table.tokens[1], Some(1), 0, ""),
        (&table.owner, None, 0, "user-7"),
        ("", None, 0, ""),
    ] {
        let session = engine.get(&table, token).await;
        assert_eq!((session.viewer_seat, view(&session).legal_moves.len()), (seat, moves));
        assert_eq!(session.seats[0].player_id, player_id);
        assert_eq!(engine.history(&table, token).await.pop().unwrap().session, Some(session));
    }
    let listed = engine.call(pb::ListSessionsRequest::default()).await.unwrap().sessions;
    assert_eq!(listed[0].seats[0].player_id, "");
}

async fn an_invite_code_is_spent_once_the_table_is_full(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(open_seats(NOUGHTS, &[true, true])).await;
    let code = &table.invite_code;
    for seat in 0..2 {
        let waiting = engine.get(&table, code).await;
        assert_eq!(waiting.dice_commitment, table.created.dice_commitment);
        assert_refused(engine.call(table.watch(code, None)).await, PermissionDenied, "WRONG_ROLE");
        assert_eq!(engine.call(table.join("")).await.unwrap().seat, seat);
    }
    assert_refused(engine.call(table.get(code)).await, PermissionDenied, "BAD_TOKEN");
}

async fn anyone_watches_and_joins_a_public_session(store: TestStore) {
    let engine = store.serve().await;
    let request = pb::CreateSessionRequest { public: true, ..open_seats(NOUGHTS, &[false, true]) };
    let table = engine.create(request).await;
    let stranger = with_only_token(&table, "");
    let mut watch = engine.watch(&table, "", None).await;
    let joined = engine.call(stranger.join("Bob")).await.unwrap().session.unwrap();
    let seen = watch.until(joined.version).await.pop().unwrap().session.unwrap();
    assert_eq!(seen.seats[1].name, "Bob");
    for outcome in [
        engine.call(stranger.submit(0, "b2")).await.map(drop),
        engine.call(stranger.abort()).await.map(drop),
        engine.call(table.get("junk")).await.map(drop),
    ] {
        assert_refused(outcome, PermissionDenied, "BAD_TOKEN");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stranger_cannot_take_a_seat_that_is_reserved_for_a_player() {
    let engine = TestStore::memory().serve().await;
    let mut request =
        pb::CreateSessionRequest { public: true, ..open_seats(NOUGHTS, &[true, true]) };
    request.seats[0].player_id = "ann".into();
    let table = engine.create(request).await;
    let stranger = pb::JoinSessionRequest { invite_code: String::new(), ..table.join("Eve") };
    assert_eq!(engine.call(stranger.clone()).await.unwrap().seat, 1);
    assert_refused(engine.call(stranger).await, tonic::Code::PermissionDenied, "BAD_TOKEN");
    assert_eq!(engine.call(table.join("Ann")).await.unwrap().seat, 0);

    let export = pb::ExportSessionRequest { session_id: table.id, ..Default::default() };
    let data = engine.call(export).await.unwrap().data;
    engine.call(pb::ImportSessionRequest { data, ..Default::default() }).await.unwrap();
}
