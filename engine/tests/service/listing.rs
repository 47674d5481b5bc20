//! `ListSessions`: its filters and its pages.

use parlor_proto::v1::ListSessionsRequest as List;
use parlor_proto::v1::SessionOrder::{Created, Deadline, Updated};
use parlor_proto::v1::SessionStatus::{Aborted, Active, Finished, Waiting};
use tonic::Code::InvalidArgument;

use crate::support::*;
use crate::{answer, match_format, offer};

on_every_store!(
    a_session_must_pass_every_filter,
    a_summary_keeps_up_with_its_session,
    pages_neither_skip_nor_repeat_while_sessions_come_and_go,
    a_page_token_fits_only_its_own_filters,
    lists_are_ordered_and_cut_by_time,
    a_player_is_listed_while_they_have_a_seat,
    an_offer_is_listed_for_those_who_must_answer,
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
        (List { statuses: vec![Aborted.into(), Waiting.into(), Aborted.into()], ..all() }, &[4, 2]),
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
        assert_eq!(summary.end_reason, session.end_reason);
        assert_eq!(summary.seats[0].player_id, "");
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
        List { statuses: vec![Active.into(), Waiting.into()], ..with(&token) },
        List { order: Updated.into(), ..with(&token) },
        List { from_time: Some(Default::default()), ..with(&token) },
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

/// Reads every page, two sessions at a time, and returns the sessions' places among the tables.
async fn places(client: &Client, tables: &[Table], request: List) -> Vec<usize> {
    let (mut request, mut found) = (List { page_size: 2, ..request }, Vec::new());
    loop {
        let page = client.call(request.clone()).await.unwrap();
        let place = |id: &str| tables.iter().position(|table| table.id == id).unwrap();
        found.extend(page.sessions.iter().map(|summary| place(&summary.id)));
        if page.next_page_token.is_empty() {
            return found;
        }
        request.page_token = page.next_page_token;
    }
}

/// Returns once a change would get a later time than this session's last.
async fn let_time_pass(client: &Client, last: &pb::Session) {
    let later = async || client.start(NOUGHTS).await.created.create_time != last.update_time;
    eventually("the time has changed", later).await;
}

async fn lists_are_ordered_and_cut_by_time(store: TestStore) {
    let engine = store.serve().await;
    let mut tables = Vec::new();
    for hours in [Some(3), None, Some(1), Some(2), Some(4)] {
        let per_move = |hours: i64| prost_types::Duration { seconds: hours * 3600, nanos: 0 };
        let clock = hours
            .map(|it| pb::ClockSettings { per_move: Some(per_move(it)), ..Default::default() });
        let request = pb::CreateSessionRequest { clock, ..public(NOUGHTS, ["ann", "bob"], &[]) };
        let_time_pass(&engine, &tables.push_mut(engine.create(request).await).created).await;
    }
    let aborted = engine.call(tables[3].abort()).await.unwrap().session.unwrap();
    let_time_pass(&engine, &aborted).await;
    let moved = engine.play(&tables[0], &["b2"]).await;
    let deadline = moved.seats[1].clock.unwrap().deadline;

    for player_id in ["", "ann"] {
        let by = |order: pb::SessionOrder| List {
            order: order.into(),
            player_id: player_id.into(),
            ..all()
        };
        let created = |place: usize| tables[place].created.create_time;
        for (request, expected) in [
            (by(Created), &[4, 3, 2, 1, 0][..]),
            (List { from_time: created(1), until_time: created(4), ..by(Created) }, &[3, 2, 1]),
            (by(Updated), &[0, 3, 4, 2, 1]),
            (List { from_time: aborted.update_time, ..by(Updated) }, &[0, 3]),
            (List { until_time: aborted.update_time, ..by(Updated) }, &[4, 2, 1]),
            (by(Deadline), &[2, 0, 4, 3, 1]),
            (List { from_time: deadline, ..by(Deadline) }, &[0, 4]),
            (List { until_time: deadline, ..by(Deadline) }, &[2]),
        ] {
            assert_eq!(places(&engine, &tables, request.clone()).await, expected, "{request:?}");
        }
    }
    let latest =
        engine.call(List { order: Updated.into(), ..all() }).await.unwrap().sessions.remove(0);
    assert_eq!((latest.deadline, latest.clock), (deadline, moved.clock));
}

async fn a_player_is_listed_while_they_have_a_seat(store: TestStore) {
    let engine = store.serve().await;
    let tables = [engine.create(public(NOUGHTS, ["ann", "bob"], &[])).await];
    for (player_id, former) in [("cy", "ann"), ("ann", "cy")] {
        let (session_id, seat_token) = (tables[0].id.clone(), tables[0].owner.clone());
        let player_id = player_id.to_owned();
        let of = |id: &str| List { player_id: id.into(), order: Updated.into(), ..all() };
        let (present, former) = (List { players_turn: true, ..of(&player_id) }, of(former));
        let replace =
            pb::ReplaceSeatRequest { session_id, seat_token, player_id, ..Default::default() };
        engine.call(replace).await.unwrap();
        assert_eq!(places(&engine, &tables, present).await, [0]);
        assert!(places(&engine, &tables, former).await.is_empty());
    }
}

async fn an_offer_is_listed_for_those_who_must_answer(store: TestStore) {
    let engine = store.serve().await;
    let r#match = match_format(pb::match_format::Format::BestOf(3));
    let policy = Some(pb::Policy { no_hints: true, ..Default::default() });
    let request =
        pb::CreateSessionRequest { r#match, policy, ..public(NOUGHTS, ["ann", "bob"], &[]) };
    let table = engine.create(request).await;
    let bobs = async |players_turn, players_answer| {
        let request = List { player_id: "bob".into(), players_turn, players_answer, ..all() };
        engine.call(request).await.unwrap().sessions.pop()
    };
    let before = bobs(false, false).await.unwrap();
    assert_eq!((before.r#match, &before.policy), (r#match, &table.created.policy));

    let made = engine.call(offer(&table, 0, pb::OfferKind::Draw)).await.unwrap().session.unwrap();
    let asked = bobs(false, true).await.unwrap();
    assert_eq!((&asked.offer, asked.turn_version), (&made.offer, before.turn_version));
    assert_eq!((bobs(true, false).await, bobs(true, true).await), (None, Some(asked)));
    engine.call(table.pause()).await.unwrap();
    assert_eq!(bobs(true, true).await, None);
    engine.call(table.resume()).await.unwrap();
    engine.call(answer(&table, 1, made.version, false)).await.unwrap();
    assert_eq!(bobs(true, true).await, None);

    // A move ends an offer too.
    engine.play(&table, &["b2"]).await;
    engine.call(offer(&table, 0, pb::OfferKind::Draw)).await.unwrap();
    let moved = engine.play(&table, &["a1"]).await;
    let after = bobs(false, false).await.unwrap();
    assert_eq!(
        (after.offer, after.turn_version, bobs(true, true).await),
        (None, moved.version, None)
    );
    engine.call(table.pause()).await.unwrap();
    assert!(bobs(false, false).await.unwrap().paused);
}

#[tokio::test]
async fn a_filter_that_makes_no_sense_is_refused_by_name() {
    let engine = TestStore::memory().serve().await;
    let time = |seconds, nanos| Some(prost_types::Timestamp { seconds, nanos });
    for (field, request) in [
        ("statuses", List { statuses: vec![0], ..all() }),
        ("statuses", List { statuses: vec![9], ..all() }),
        ("statuses", List { statuses: vec![1], status: 1, ..all() }),
        ("players_answer", List { players_answer: true, ..all() }),
        ("order", List { order: 9, ..all() }),
        ("from_time", List { from_time: time(i64::MIN, 0), ..all() }),
        ("until_time", List { until_time: time(0, i32::MAX), ..all() }),
        ("until_time", List { from_time: time(2, 0), until_time: time(1, 0), ..all() }),
    ] {
        let why = assert_refused(engine.call(request).await, InvalidArgument, "INVALID_FIELD");
        assert!(why.contains(field), "{why}");
    }
}
