//! `ErasePlayer`, and what the feed keeps of a deleted session.

use parlor_proto::v1::match_format::Format;
use tonic::Code;
use tonic::transport::Endpoint;

use crate::feed::{self, with_two_tenants};
use crate::support::*;
use crate::verifying::{export, verify};
use crate::{match_format, with_request_id};

on_every_store!(
    a_player_goes_from_every_kind_of_seat_and_the_games_stay,
    retries_still_get_their_tokens,
    a_deleted_session_can_be_rated_until_its_player_is_erased,
    a_long_session_is_erased_while_it_is_played_and_watched,
    another_tenants_player_with_the_same_id_stays,
);

fn with_seats(seats: [pb::SeatSpec; 2]) -> pb::CreateSessionRequest {
    pb::CreateSessionRequest { seats: seats.into(), ..new_session(NOUGHTS) }
}

fn open(spec: pb::SeatSpec) -> pb::SeatSpec {
    pb::SeatSpec { open: true, ..spec }
}

fn join(table: &Table, Person { name, id }: Person) -> pb::JoinSessionRequest {
    pb::JoinSessionRequest { player_id: id.into(), request_id: unique_id(), ..table.join(name) }
}

fn replace(table: &Table, seat: u32, Person { name, id }: Person) -> pb::ReplaceSeatRequest {
    let (session_id, request_id) = (table.id.clone(), unique_id());
    let (name, player_id) = (name.into(), id.into());
    pb::ReplaceSeatRequest { session_id, request_id, seat, name, player_id, ..Default::default() }
}

async fn sessions_of(client: &Client, person: Person) -> Vec<pb::SessionSummary> {
    let request = pb::ListSessionsRequest { player_id: person.id.into(), ..Default::default() };
    client.call(request).await.unwrap().sessions
}

/// Sessions in which `ERASED` has, or once had, a seat opposite `OPPONENT`.
async fn every_kind_of_seat(client: &Client) -> Vec<Table> {
    let opposite = async |spec| client.create(with_seats([OPPONENT.seat(), spec])).await;
    let (in_play, ended) = (opposite(ERASED.seat()).await, opposite(ERASED.seat()).await);
    client.play(&in_play, &QUICK_WIN[..2]).await;
    client.play(&ended, &QUICK_WIN).await;
    let ask =
        pb::RematchRequest { session_id: ended.id.clone(), as_seat: Some(1), ..Default::default() };
    let id = client.call(ask).await.unwrap().session.unwrap().id;
    let rematch = Table { id, ..ended.clone() };

    let reserved = opposite(open(ERASED.seat())).await;
    let taken = opposite(open(pb::SeatSpec { name: String::new(), ..ERASED.seat() })).await;
    client.call(taken.join(ERASED.name)).await.unwrap();
    let named = opposite(open(pb::SeatSpec { player_id: String::new(), ..ERASED.seat() })).await;
    client.call(join(&named, Person { name: "", ..ERASED })).await.unwrap();

    let left = client.create(with_seats([open(Default::default()), open(OPPONENT.seat())])).await;
    let seat_token = client.call(join(&left, ERASED)).await.unwrap().seat_token;
    let session_id = left.id.clone();
    client
        .call(pb::LeaveSessionRequest { session_id, seat_token, ..Default::default() })
        .await
        .unwrap();

    let passed_on = opposite(Default::default()).await;
    for person in [ERASED, Person { name: "Successor", id: "" }] {
        client.call(replace(&passed_on, 1, person)).await.unwrap();
    }

    let find = async |Person { name, id }| {
        let (game_id, name, player_id) = (NOUGHTS.into(), name.into(), id.into());
        let request = pb::FindSessionRequest {
            game_id,
            name,
            player_id,
            request_id: unique_id(),
            ..Default::default()
        };
        client.call(request).await.unwrap().session.unwrap().id
    };
    let found = Table { id: find(ERASED).await, owner: String::new(), ..ended.clone() };
    assert_eq!(find(OPPONENT).await, found.id);
    vec![in_play, ended, rematch, reserved, taken, named, left, passed_on, found]
}

/// The history with the name and id emptied.
fn without_erased(history: &[pb::WatchSessionResponse]) -> String {
    format!("{history:?}").replace(ERASED.name, "").replace(ERASED.id, "")
}

async fn a_player_goes_from_every_kind_of_seat_and_the_games_stay(store: TestStore) {
    let (engine, [acme, _]) = with_two_tenants(store.launch().args(["--log", "debug"]));
    let tables = every_kind_of_seat(&acme).await;
    let mut before = Vec::new();
    for table in &tables {
        assert!(ERASED.is_in(before.push_mut(acme.history(table, "").await)));
    }
    assert!(store.setting == "memory" || store.has_trace_of(ERASED).await);
    let mut changes = feed::open(&acme, "", true).await.unwrap();

    for _ in 0..2 {
        acme.erase(ERASED).await.unwrap();
        store.assert_erased(ERASED).await;
    }
    for (table, before) in tables.iter().zip(&before) {
        assert_eq!(format!("{:?}", acme.history(table, "").await), without_erased(before));
        let record = export(&acme, table).await;
        assert!(!ERASED.is_in(&record) && OPPONENT.is_in(&record));
    }
    assert_eq!(sessions_of(&acme, ERASED).await, []);
    let listed = sessions_of(&acme, OPPONENT).await;
    assert!(listed.len() == tables.len() && !ERASED.is_in(&listed));

    // The erasure is no change, so this move is the first that the feed reports.
    acme.play(&tables[0], &QUICK_WIN[2..]).await;
    let next = feed::next(&mut changes).await.session.unwrap();
    assert!(next.id == tables[0].id && next.version > before[0].len() as u64);
    for table in &tables[..2] {
        let (code, printed) = verify(&export(&acme, table).await, &[]);
        assert_eq!(code, 0, "{printed}");
    }
    store.assert_erased(ERASED).await;
    assert!(!ERASED.is_in(&engine.log.text()));
}

async fn retries_still_get_their_tokens(store: TestStore) {
    let (_engine, [acme, _]) = with_two_tenants(store.launch());
    let create = ERASED.against(OPPONENT);
    let created = acme.create(create.clone()).await;
    let table = acme.create(open_seats(NOUGHTS, &[true, true])).await;
    let joins = [join(&table, ERASED), join(&table, OPPONENT)];
    let mut tokens = Vec::new();
    for request in &joins {
        tokens.push(acme.call(request.clone()).await.unwrap().seat_token);
    }
    let replacement = replace(&created, 1, ERASED);
    let replaced = acme.call(replacement.clone()).await.unwrap();
    acme.erase(ERASED).await.unwrap();

    let again = acme.create(create).await;
    assert!(again.tokens == created.tokens && !ERASED.is_in(&again));
    let again = acme.call(replacement).await.unwrap();
    assert!(again.seat_token == replaced.seat_token && !ERASED.is_in(&again));
    // Whether a guess at the name is right must make no difference.
    let [erased, kept] = joins;
    let misnamed = |request| pb::JoinSessionRequest { name: "A guess".into(), ..request };
    for request in [erased.clone(), misnamed(erased)] {
        assert_eq!(acme.call(request).await.unwrap().seat_token, tokens[0]);
    }
    assert_eq!(reason(&acme.call(misnamed(kept)).await.unwrap_err()), "REQUEST_ID_REUSED");
    store.assert_erased(ERASED).await;
}

async fn a_deleted_session_can_be_rated_until_its_player_is_erased(store: TestStore) {
    let (_engine, [acme, _]) = with_two_tenants(store.launch());
    let request = pb::CreateSessionRequest {
        labels: strings(&[("rated", "yes")]),
        r#match: match_format(Format::Games(1)),
        policy: Some(pb::Policy { no_hints: true, ..Default::default() }),
        ..ERASED.against(OPPONENT)
    };
    let table = acme.create(request).await;
    let ended = acme.play(&table, &QUICK_WIN).await;
    acme.call(table.delete()).await.unwrap();
    let last_entry = async || {
        let entry = feed::next(&mut feed::open(&acme, "", false).await.unwrap()).await;
        assert!(entry.deleted);
        entry.session.unwrap()
    };
    let seat = |id: &str, score| pb::Seat { player_id: id.into(), score, ..Default::default() };
    let mut expected = pb::SessionSummary {
        id: ended.id,
        game_id: ended.game_id,
        version: ended.version,
        status: ended.status,
        seats: vec![seat(ERASED.id, 1), seat(OPPONENT.id, 0)],
        winners: vec![0],
        labels: ended.labels,
        create_time: ended.create_time,
        update_time: ended.update_time,
        r#match: ended.r#match,
        end_reason: ended.end_reason,
        policy: ended.policy,
        ..Default::default()
    };
    assert_eq!(last_entry().await, expected);

    acme.erase(ERASED).await.unwrap();
    expected.seats[0].player_id.clear();
    assert_eq!(last_entry().await, expected);
    acme.call(table.delete()).await.unwrap();
    store.assert_erased(ERASED).await;
}

async fn a_long_session_is_erased_while_it_is_played_and_watched(store: TestStore) {
    const GAMES: usize = 160;
    let (engine, [acme, _]) = with_two_tenants(store.launch());
    let r#match = match_format(Format::Games(GAMES as u32 + 1));
    let table = acme.create(pb::CreateSessionRequest { r#match, ..ERASED.against(OPPONENT) }).await;
    let first = with_request_id(table.submit(0, QUICK_WIN[0]));
    let answer = acme.submit(first.clone()).await.unwrap();
    let long = acme.play(&table, &QUICK_WIN.repeat(GAMES)[1..]).await;
    assert!(long.version > 1024, "it has no snapshot");
    let mut watch = acme.watch(&table, "", None).await;
    // This fills the cache of segments.
    assert!(ERASED.is_in(&acme.watch(&table, "", Some(1030)).await.next().await));
    // This watcher's window is so small that it stalls near the start of the log.
    let slow = Endpoint::from_shared(format!("http://{}", engine.address)).unwrap();
    let slow = Client::over(slow.initial_stream_window_size(4096).connect_lazy());
    let mut stalled = slow.watch(&table, &table.owner, Some(0)).await;
    assert!(ERASED.is_in(&stalled.next().await));

    let (erased, _) = tokio::join!(acme.erase(ERASED), acme.play(&table, &QUICK_WIN[..3]));
    erased.unwrap();
    assert!(!ERASED.is_in(&acme.watch(&table, "", Some(1030)).await.next().await));
    let caught_up = stalled.until(long.version).await;
    assert!(caught_up.len() as u64 == long.version - 1 && !ERASED.is_in(&&caught_up[500..]));
    watch.until(long.version + 3).await;
    let ended = acme.play(&table, &QUICK_WIN[3..]).await;
    let rest = watch.rest().await;
    assert!(rest.len() as u64 == ended.version - long.version - 3 && !ERASED.is_in(&rest));
    let again = acme.submit(first).await.unwrap();
    assert!(again.version == answer.version && !ERASED.is_in(&again));
    store.assert_erased(ERASED).await;
}

async fn another_tenants_player_with_the_same_id_stays(store: TestStore) {
    let (_engine, [acme, other]) = with_two_tenants(store.launch());
    let ours = acme.create(ERASED.against(OPPONENT)).await;
    let theirs = other.create(ERASED.against(OPPONENT)).await;
    let deleted = other.create(ERASED.against(OPPONENT)).await;
    other.call(deleted.abort()).await.unwrap();
    other.call(deleted.delete()).await.unwrap();
    acme.erase(ERASED).await.unwrap();
    assert!(!ERASED.is_in(&acme.get(&ours, "").await));
    assert_eq!(other.get(&theirs, "").await.seats, theirs.created.seats);
    assert_eq!(sessions_of(&other, ERASED).await.len(), 1);
    let mut changes = feed::open(&other, "", false).await.unwrap();
    for _ in [theirs, deleted] {
        assert!(ERASED.is_in(&feed::next(&mut changes).await));
    }
}

#[tokio::test]
async fn an_erasure_needs_a_key_and_an_id() {
    let (engine, [acme, _]) = with_two_tenants(TestStore::memory().launch());
    let table = acme.create(ERASED.against(Person { name: "Guest", id: "" })).await;
    assert_refused(engine.client().erase(ERASED).await, Code::Unauthenticated, "API_KEY_NEEDED");
    for id in ["", "  "] {
        let nobody = acme.erase(Person { name: "", id }).await;
        assert_refused(nobody, Code::InvalidArgument, "INVALID_FIELD");
    }
    acme.erase(OPPONENT).await.unwrap();
    assert_eq!(acme.get(&table, "").await.seats, table.created.seats);
}
