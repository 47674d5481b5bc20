//! `ListSessions`: its filters and its pages.

use parlor_proto::v1::ListSessionsRequest as List;
use parlor_proto::v1::SessionStatus::{Aborted, Active, Finished, Waiting};
use tonic::Code::InvalidArgument;

use crate::support::*;

on_every_store!(
    a_session_must_pass_every_filter,
    a_summary_keeps_up_with_its_session,
    pages_neither_skip_nor_repeat_while_sessions_come_and_go,
    a_page_token_fits_only_its_own_filters,
);

/// A seat without a player is open.
fn public(game: &str, players: [&str; 2], labels: &[(&str, &str)]) -> pb::CreateSessionRequest {
    let seat =
        |id: &str| pb::SeatSpec { player_id: id.into(), open: id.is_empty(), ..Default::default() };
    let (seats, labels) = (players.map(seat).into(), strings(labels));
    pb::CreateSessionRequest { public: true, seats, labels, ..new_session(game) }
}

fn all() -> List {
    List::default()
}

async fn a_session_must_pass_every_filter(store: TestStore) {
    let engine = store.serve().await;
    let (cup, north) = (("event", "cup"), ("hall", "north"));
    let mut tables = Vec::new();
    for request in [
        public(NOUGHTS, ["ann", "bob"], &[cup, north]),
        public(NOUGHTS, ["bob", "ann"], &[cup]),
        public(BACKGAMMON, ["ann", ""], &[("event", "league"), north]),
        public(NOUGHTS, ["cy", "bob"], &[]),
        public(BACKGAMMON, ["cy", "ann"], &[cup]),
        pb::CreateSessionRequest { public: false, ..public(NOUGHTS, ["ann", "bob"], &[cup]) },
    ] {
        tables.push(engine.create(request).await);
    }
    engine.play(&tables[3], &QUICK_WIN).await;
    engine.call(tables[4].abort()).await.unwrap();

    let found = async |request: List| -> Vec<usize> {
        let page = engine.call(request).await.unwrap();
        let index = |id: &str| tables.iter().position(|table| table.id == id).unwrap();
        page.sessions.iter().map(|summary| index(&summary.id)).collect()
    };
    let of = |player: &str| List { player_id: player.into(), ..all() };
    let anns_turn = List { players_turn: true, ..of("ann") };
    for (request, expected) in [
        (all(), &[4, 3, 2, 1, 0][..]),
        (List { game_id: "Backgammon".into(), ..all() }, &[4, 2]),
        (List { game_id: "chess".into(), ..all() }, &[]),
        (List { status: Waiting.into(), ..all() }, &[2]),
        (List { status: Active.into(), ..all() }, &[1, 0]),
        (List { status: Finished.into(), ..all() }, &[3]),
        (List { status: Aborted.into(), ..all() }, &[4]),
        (List { labels: strings(&[cup]), ..all() }, &[4, 1, 0]),
        (List { labels: strings(&[cup, north]), ..all() }, &[0]),
        (List { labels: strings(&[("eventc", "up")]), ..all() }, &[]),
        (of("ann"), &[4, 2, 1, 0]),
        (of("' OR 1=1 --"), &[]),
        (List { game_id: BACKGAMMON.into(), labels: strings(&[north]), ..of("ann") }, &[2]),
        (anns_turn.clone(), &[0]),
    ] {
        assert_eq!(found(request.clone()).await, expected, "{request:?}");
    }
    engine.play(&tables[0], &["b2"]).await;
    engine.play(&tables[1], &["b2"]).await;
    assert_eq!(found(anns_turn).await, [1]);
}

async fn a_summary_keeps_up_with_its_session(store: TestStore) {
    let engine = store.serve().await;
    let mut table = engine.create(public(NOUGHTS, ["ann", ""], &[("event", "cup")])).await;
    table.tokens[1] = engine.call(table.join("Bob")).await.unwrap().seat_token;
    for text in QUICK_WIN {
        let session = engine.play(&table, &[text]).await;
        let summary = engine.call(all()).await.unwrap().sessions.remove(0);
        assert_eq!((summary.version, summary.status), (session.version, session.status));
        assert_eq!(
            (&summary.to_move, &summary.winners),
            (&view(&session).to_move, &session.winners)
        );
        assert_eq!((summary.update_time, summary.labels), (session.update_time, session.labels));
        assert_eq!(summary.seats[0].score, session.seats[0].score);
        assert_eq!((summary.seats[1].name.as_str(), summary.seats[1].open), ("Bob", false));
    }
}

async fn pages_neither_skip_nor_repeat_while_sessions_come_and_go(store: TestStore) {
    let engine = store.serve().await;
    let mut newest_first = Vec::new();
    for _ in 0..9 {
        newest_first.insert(0, engine.create(public(NOUGHTS, ["ann", "bob"], &[])).await);
    }
    let mut page_token = String::new();
    for (number, expected) in newest_first.chunks(3).enumerate() {
        let page = engine.call(List { page_size: 3, page_token, ..all() }).await.unwrap();
        let ids: Vec<_> = page.sessions.iter().map(|summary| &summary.id).collect();
        assert_eq!(ids, expected.iter().map(|table| &table.id).collect::<Vec<_>>());
        assert_eq!(page.next_page_token.is_empty(), number == 2);
        page_token = page.next_page_token;

        engine.create(public(NOUGHTS, ["ann", "bob"], &[])).await;
        engine.call(expected[2].abort()).await.unwrap();
        engine.call(expected[2].delete()).await.unwrap();
    }
}

async fn a_page_token_fits_only_its_own_filters(store: TestStore) {
    let engine = store.serve().await;
    for _ in 0..2 {
        engine.create(public(NOUGHTS, ["ann", "bob"], &[])).await;
    }
    let token = engine.call(List { page_size: 1, ..all() }).await.unwrap().next_page_token;
    let with = |token: &str| List { page_token: token.into(), ..all() };
    for request in [
        with("junk"),
        with("é"),
        with(&token[1..]),
        List { game_id: NOUGHTS.into(), ..with(&token) },
        List { player_id: "ann".into(), ..with(&token) },
    ] {
        assert_refused(engine.call(request).await, InvalidArgument, "INVALID_PAGE_TOKEN");
    }
    assert_eq!(engine.call(with(&token)).await.unwrap().sessions.len(), 1);
}

#[tokio::test]
async fn a_page_has_50_sessions_by_default_and_500_at_most() {
    let engine = TestStore::memory().serve().await;
    for _ in 0..501 {
        engine.create(public(NOUGHTS, ["", ""], &[])).await;
    }
    for (page_size, expected) in [(0, 50), (i32::MAX, 500)] {
        let page = engine.call(List { page_size, ..all() }).await.unwrap();
        assert_eq!((page.sessions.len(), page.next_page_token.is_empty()), (expected, false));
    }
}
