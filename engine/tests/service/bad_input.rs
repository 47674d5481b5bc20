//! Bad input gets its code and a message that names the cause, and changes nothing.

use std::collections::BTreeMap;

use tonic::Code::{self, FailedPrecondition, InvalidArgument, NotFound, ResourceExhausted};

use crate::assert_says;
use crate::retries::count_listed;
use crate::support::*;

on_every_store!(
    a_bad_create_makes_no_session,
    a_bad_join_takes_no_seat,
    a_bad_move_changes_nothing,
    a_bad_list_or_abort_is_refused,
    text_at_the_limits_is_kept_as_it_came,
);

type Refusal = (Code, &'static str);
/// A change that makes a valid request invalid, the expected refusal, and a word of its message.
type Case<T> = (fn(&mut T), Refusal, &'static str);

const FIELD: Refusal = (InvalidArgument, "INVALID_FIELD");
const OPTION: Refusal = (InvalidArgument, "INVALID_OPTION");
const SETUP: Refusal = (InvalidArgument, "INVALID_SETUP");
const UNREADABLE: Refusal = (InvalidArgument, "UNREADABLE_MOVE");
const LIMIT: Refusal = (ResourceExhausted, "LIMIT_EXCEEDED");
const NO_SESSION: Refusal = (NotFound, "SESSION_NOT_FOUND");

/// Checks that each invalid request is refused. Then sends the valid one, and returns its reply.
async fn assert_each_refused<C: Call + Clone>(
    client: &Client,
    good: C,
    cases: &[Case<C>],
) -> C::Reply {
    for &(make_invalid, (code, reason), cause) in cases {
        let mut request = good.clone();
        make_invalid(&mut request);
        let message = assert_refused(client.call(request).await, code, reason);
        assert_says(&message, &[cause]);
        assert!(message.len() < 500 && !message.contains(char::is_control), "{message:?}");
    }
    client.call(good).await.unwrap()
}

fn long(characters: usize) -> String {
    "é".repeat(characters)
}

fn entries(count: usize) -> BTreeMap<String, String> {
    (0..count).map(|number| (number.to_string(), String::new())).collect()
}

async fn a_bad_create_makes_no_session(store: TestStore) {
    let engine = store.serve().await;
    let good = pb::CreateSessionRequest { public: true, ..open_seats(BACKGAMMON, &[false, true]) };
    let cases: &[Case<pb::CreateSessionRequest>] = &[
        (|it| it.game_id.clear(), FIELD, "game_id"),
        (|it| it.game_id = "chess\u{1b}[2J".into(), (NotFound, "GAME_NOT_FOUND"), "chess"),
        (|it| it.options = strings(&[("cubes", "true")]), OPTION, "did you mean cube?"),
        (|it| it.options = strings(&[("cube", "maybe")]), OPTION, "true or false"),
        (|it| it.options = strings(&[("cube", "on"), ("CUBE", "off")]), OPTION, "twice"),
        (|it| it.options = strings(&[("cube_limit", "99999999999")]), OPTION, "cube_limit"),
        (|it| it.options = strings(&[("cube_limit", "48")]), SETUP, "power of two"),
        (|it| it.options = strings(&[("cube", &long(1001))]), LIMIT, "1000"),
        (|it| it.options = entries(65), LIMIT, "64"),
        (|it| it.position = "junk".into(), SETUP, "14 characters"),
        (|it| it.position = "4HPwATDgc\0/ABMA".into(), SETUP, "NUL"),
        (|it| it.position = long(8193), LIMIT, "8192"),
        (|it| it.seats.truncate(1), FIELD, "2"),
        (|it| it.seats.resize(258, Default::default()), FIELD, "258"),
        (|it| it.seats[0].name = "Ann\u{1b}[2J".into(), FIELD, "control character"),
        (|it| it.seats[0].name = long(201), LIMIT, "200"),
        (|it| it.seats[0].player_id = long(201), LIMIT, "player_id"),
        (|it| it.labels = strings(&[(" ", "x")]), FIELD, "label"),
        (|it| it.labels = strings(&[(&long(201), "x")]), LIMIT, "200"),
        (|it| it.labels = strings(&[("x", &long(1001))]), LIMIT, "1000"),
        (|it| it.labels = entries(33), LIMIT, "32"),
        (|it| it.request_id = long(15), FIELD, "16 characters"),
        (|it| it.request_id = long(201), LIMIT, "request_id"),
    ];
    assert_each_refused(&engine, good, cases).await;
    assert_eq!((count_listed(&engine).await, engine.engine.sessions_in_memory()), (1, 1));
}

async fn a_bad_join_takes_no_seat(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.create(open_seats(NOUGHTS, &[true, true])).await;
    let cases: &[Case<pb::JoinSessionRequest>] = &[
        (|it| it.session_id.clear(), FIELD, "session_id"),
        (|it| it.session_id = long(10), NO_SESSION, "éé"),
        (|it| it.session_id = "\0".repeat(20), NO_SESSION, "session"),
        (|it| it.session_id = long(100_000), NO_SESSION, "session"),
        (|it| it.name = "Ann\nBob".into(), FIELD, "control character"),
        (|it| it.name = long(201), LIMIT, "name"),
        (|it| it.entropy = vec![0; 65], LIMIT, "entropy"),
        (|it| it.request_id = "join-1".into(), FIELD, "16 characters"),
    ];
    let joined = assert_each_refused(&engine, table.join("Ann"), cases).await;
    assert_eq!((joined.seat, joined.session.unwrap().version), (0, table.created.version + 1));
}

async fn a_bad_move_changes_nothing(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let before = engine.play(&table, &["b2", "a1"]).await;
    let cases: &[Case<pb::SubmitMoveRequest>] = &[
        (|it| it.r#move = " \r\n".into(), UNREADABLE, "empty"),
        (|it| it.r#move = "z9".into(), UNREADABLE, "a1"),
        (|it| it.r#move = "c3\0".into(), UNREADABLE, "NUL"),
        (|it| it.r#move = "\u{1b}[2J".into(), UNREADABLE, "control character"),
        (|it| it.r#move = long(1001), LIMIT, "move"),
        (|it| it.r#move = "a1".into(), (FailedPrecondition, "ILLEGAL_MOVE"), "a1"),
        (|it| it.entropy = vec![1], (FailedPrecondition, "ENTROPY_TOO_LATE"), "first move"),
        (|it| it.request_id = long(201), LIMIT, "request_id"),
    ];
    let after = assert_each_refused(&engine, table.submit(0, "\u{feff} C3\r\n"), cases)
        .await
        .session
        .unwrap();
    assert_eq!(
        (after.version, view(&after).position.as_str()),
        (before.version + 1, "..x/.x./o.. o")
    );
}

async fn a_bad_list_or_abort_is_refused(store: TestStore) {
    let engine = store.serve().await;
    let lists: &[Case<pb::ListSessionsRequest>] = &[
        (|it| it.page_size = -1, FIELD, "page_size"),
        (|it| it.status = 99, FIELD, "status"),
        (|it| it.players_turn = true, FIELD, "player_id"),
        (|it| it.game_id = "a\0b".into(), FIELD, "game_id"),
        (|it| it.labels = entries(33), LIMIT, "labels"),
    ];
    assert_each_refused(&engine, Default::default(), lists).await;
    let aborts: &[Case<pb::AbortSessionRequest>] = &[
        (|it| it.reason = "a\u{7}b".into(), FIELD, "reason"),
        (|it| it.reason = long(1001), LIMIT, "reason"),
    ];
    assert_each_refused(&engine, engine.start(NOUGHTS).await.abort(), aborts).await;
}

async fn text_at_the_limits_is_kept_as_it_came(store: TestStore) {
    let engine = store.serve().await;
    let mut request = open_seats(NOUGHTS, &[false, false]);
    let names = [long(200), "Robert'); DROP TABLE sessions;-- 🎲".into()];
    request.seats.iter_mut().zip(&names).for_each(|(seat, name)| seat.name.clone_from(name));
    request.labels = entries(31);
    request.labels.insert(long(200), long(1000));
    request.request_id = long(200);
    let table = engine.create(request.clone()).await;
    let first_move = pb::SubmitMoveRequest { entropy: vec![0; 64], ..table.submit(0, "b2") };
    engine.submit(first_move).await.unwrap();
    // An ended session is read from the store.
    engine.call(table.abort()).await.unwrap();
    let stored = engine.get(&table, &table.owner).await;
    assert_eq!(stored.seats.into_iter().map(|seat| seat.name).collect::<Vec<_>>(), names);
    assert_eq!(stored.labels, request.labels);
}
