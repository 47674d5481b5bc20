//! Particular cases: sizes, restarts, erasure, and changes that cannot be used.

use parlor_proto::changes::merge;
use parlor_proto::v1::match_format::Format;
use prost::Message;
use tonic::Code;

use crate::feed::with_two_tenants;
use crate::support::*;
use crate::timed::ManualClockEngine;
use crate::{match_format, with_request_id};

on_every_store!(durable: a_retry_gets_the_same_changes_after_a_restart);

fn submit(table: &Table, seat: usize, text: &str) -> pb::SubmitMoveRequest {
    pb::SubmitMoveRequest { detail: CHANGES, ..with_request_id(table.submit(seat, text)) }
}

fn watch(table: &Table, after_version: Option<u64>) -> pb::WatchSessionRequest {
    pb::WatchSessionRequest { detail: CHANGES, ..table.watch(&table.owner, after_version) }
}

async fn a_retry_gets_the_same_changes_after_a_restart(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let mut answered = Vec::new();
    for (turn, text) in QUICK_WIN[..3].iter().enumerate() {
        let request = submit(&table, turn % 2, text);
        answered.push((engine.submit(request.clone()).await.unwrap(), request));
    }
    engine.stop().await;
    let engine = store.serve().await;
    for (reply, request) in answered {
        // The client may hold the view of another build of the game, which no edit would fit.
        assert_eq!(reply.changes.as_ref().unwrap().state_json, None);
        assert_eq!(engine.submit(request).await.unwrap(), reply);
    }
}

#[tokio::test]
async fn a_late_game_of_a_match_takes_no_more_bytes_than_the_first() {
    // Both games have versions and numbers that take the same number of bytes.
    const GAMES: usize = 15;
    let engine = ManualClockEngine::on(TestStore::memory(), &[]).await;
    let r#match = match_format(Format::Games(GAMES as u32 + 1));
    let table = engine.create(pb::CreateSessionRequest { r#match, ..new_session(NOUGHTS) }).await;
    let mut watch = engine.call(watch(&table, None)).await.unwrap();
    let mut session = watch.next().await.session.unwrap();
    let mut games = Vec::new();
    for _ in 0..GAMES {
        let mut bytes = 0;
        for text in QUICK_WIN {
            session = engine.submit(submit(&table, to_move(&session), text)).await.unwrap();
            let watched = watch.until(session.version).await;
            bytes +=
                session.encoded_len() + watched.iter().map(Message::encoded_len).sum::<usize>();
        }
        games.push(bytes);
    }
    // The scores are 0 at first, and a 0 takes no bytes.
    assert!(games[GAMES - 1] <= games[0] + 8, "{games:?}");
    assert_eq!(engine.get(&table, &table.owner).await.results.len(), GAMES);
}

#[tokio::test]
async fn news_of_connections_has_only_the_seats_and_shows_an_erasure() {
    let (_process, [engine, _]) = with_two_tenants(TestStore::memory().launch());
    let table = engine.create(ERASED.against(OPPONENT)).await;
    let mut watch = engine.call(with_connected(watch(&table, None))).await.unwrap();
    let news = watch.until_connected(&[]).await;
    assert!(ERASED.is_in(&news));
    let changes = Some(pb::Changes { since_version: table.created.version, ..Default::default() });
    assert_eq!(news, pb::Session { seats: news.seats.clone(), changes, ..Default::default() });

    engine.erase(ERASED).await.unwrap();
    let _seat = engine.watch(&table, &table.tokens[1], None).await;
    let news = watch.until_connected(&[1]).await;
    assert!(OPPONENT.is_in(&news) && !ERASED.is_in(&news));
}

#[tokio::test]
async fn an_unknown_detail_is_refused_before_the_move_is_played() {
    let engine = TestStore::memory().serve().await;
    let table = engine.start(NOUGHTS).await;
    for detail in [-1, 3] {
        let moved = engine.submit(pb::SubmitMoveRequest { detail, ..table.submit(0, "a1") }).await;
        assert!(assert_refused(moved, Code::InvalidArgument, "INVALID_FIELD").contains("detail"));
        let watched = engine.call(pb::WatchSessionRequest { detail, ..watch(&table, None) }).await;
        assert!(assert_refused(watched, Code::InvalidArgument, "INVALID_FIELD").contains("detail"));
    }
    assert_eq!(engine.get(&table, &table.owner).await, table.created);
}

#[test]
fn changes_that_do_not_fit_leave_the_session_as_it_was() {
    let view =
        pb::View { state_json: "[é]".into(), scene: Some(Box::default()), ..Default::default() };
    let held = pb::Session { version: 4, view: Some(view), ..Default::default() };
    let fitting = pb::Changes { since_version: 4, ..Default::default() };
    let edit = |start, length| pb::Changes {
        state_json: Some(pb::TextEdit { start, length, text: String::new() }),
        ..fitting.clone()
    };
    for changes in [
        pb::Changes { since_version: 3, ..fitting.clone() },
        pb::Changes { cell_count: Some(u32::MAX), ..fitting.clone() },
        edit(5, 0),
        edit(0, u32::MAX),
        edit(2, 0),
    ] {
        let new = pb::Session { version: 5, paused: true, changes: Some(changes), ..held.clone() };
        let mut after = held.clone();
        assert!(merge(&mut after, new, None).is_err());
        assert_eq!(after, held);
    }
}
