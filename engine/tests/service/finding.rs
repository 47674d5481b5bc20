//! `FindSession`: who meets whom.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use parlor_proto::v1::match_format::Format;
use tonic::Code;

use crate::feed::with_two_tenants;
use crate::support::*;
use crate::timed::{ManualClockEngine, NO_OUTAGES};
use crate::{match_format, plugins};

on_every_store!(
    two_callers_meet_and_play,
    a_crowd_fills_every_table,
    a_table_is_found_for_ten_seconds_and_then_while_its_player_is_connected,
    a_player_never_meets_itself_and_the_oldest_table_goes_first,
    a_table_that_has_ended_is_never_given_out,
    a_larger_table_fills_the_seat_that_was_left,
);
on_every_store!(durable: a_damaged_table_does_not_close_its_pool);

pub fn as_player(player_id: &str) -> pb::FindSessionRequest {
    pb::FindSessionRequest { player_id: player_id.into(), ..find_in("") }
}

async fn two_callers_meet_and_play(store: TestStore) {
    let engine = store.serve().await;
    let (name, labels) = ("Ann".into(), strings(&[("round", "1")]));
    let ann = engine.find(pb::FindSessionRequest { name, labels, ..find_in("blitz") }).await;
    assert_eq!((ann.seat, ann.is_waiting(), ann.session.pool()), (0, true, "blitz"));
    let mut watch = engine.call(ann.watch()).await.unwrap();

    let (name, request_id) = ("Bob".into(), String::new());
    let bob = pb::FindSessionRequest { name, request_id, include_text: true, ..find_in("blitz") };
    let bob = engine.find(bob).await;
    assert_eq!((&bob.id, bob.seat, bob.is_waiting()), (&ann.id, 1, false));
    assert_eq!(Vec::from_iter(bob.session.seats.iter().map(|it| &it.name)), ["Ann", "Bob"]);
    assert_eq!(bob.session.labels, ann.session.labels);
    assert_ne!(view(&bob.session).text, "");
    watch.until(bob.session.version).await;

    let (owner, invite_code) = (ann.token.clone(), String::new());
    let tokens = vec![ann.token, bob.token];
    let table = Table {
        id: ann.id,
        tokens,
        owner,
        invite_code,
        spectator: String::new(),
        created: bob.session,
    };
    assert_refused(engine.call(table.abort()).await, Code::PermissionDenied, "WRONG_ROLE");
    assert_eq!(engine.play(&table, &QUICK_WIN).await.winners, [0]);
    assert!(engine.find(find_in("blitz")).await.is_waiting());
}

async fn a_crowd_fills_every_table(store: TestStore) {
    let engine = store.serve().await;
    let mut tables = BTreeMap::<String, Vec<u32>>::new();
    for found in join_all((0..60).map(|_| engine.find(find_in("")))).await {
        tables.entry(found.id).or_default().push(found.seat);
    }
    assert_eq!(tables.len(), 30);
    assert!(tables.values().all(|seats| seats == &[0, 1] || seats == &[1, 0]), "{tables:?}");
}

#[tokio::test]
async fn only_the_same_settings_match() {
    let engine = TestStore::memory().serve().await;
    let plain = || pb::FindSessionRequest { game_id: BACKGAMMON.into(), ..find_in("") };
    let minute = Some(prost_types::Duration { seconds: 60, nanos: 0 });
    let clock = Some(pb::ClockSettings { initial: minute, ..Default::default() });
    let policy = Some(pb::Policy { no_hints: true, ..Default::default() });
    engine
        .create(pb::CreateSessionRequest { public: true, ..open_seats(BACKGAMMON, &[false, true]) })
        .await;
    let first = engine.find(plain()).await;
    assert!(first.is_waiting());
    for other in [
        find_in(""),
        pb::FindSessionRequest { pool: "rated".into(), ..plain() },
        pb::FindSessionRequest { options: strings(&[("cube", "false")]), ..plain() },
        pb::FindSessionRequest { r#match: match_format(Format::Points(5)), ..plain() },
        pb::FindSessionRequest { clock, ..plain() },
        pb::FindSessionRequest { policy, ..plain() },
    ] {
        let opened = engine.find(other.clone()).await;
        assert!(opened.is_waiting(), "{other:?}");
        let again = pb::FindSessionRequest { request_id: unique_id(), ..other };
        assert_eq!(engine.find(again).await.id, opened.id);
    }
    let (options, policy) = (strings(&[("Cube", "yes")]), Some(pb::Policy::default()));
    let spelt_out = pb::FindSessionRequest { options, policy, seat_count: 2, ..plain() };
    assert_eq!(engine.find(spelt_out).await.id, first.id);
}

async fn a_table_is_found_for_ten_seconds_and_then_while_its_player_is_connected(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES]).await;
    let first = engine.find(as_player("ann")).await;
    let [absent, gone, present] = [(); 3].map(|()| engine.find(as_player("ann")));
    let (absent, gone, present) = (absent.await, gone.await, present.await);
    let watch = engine.call(gone.watch()).await.unwrap();
    let _watch = engine.call(present.watch()).await.unwrap();
    engine.advance_seconds(9.9);
    assert_eq!(engine.find(find_in("")).await.id, first.id);

    engine.advance_seconds(0.2);
    drop(watch);
    eventually("the player has gone", async || engine.connected(gone.get()).await.is_empty()).await;
    assert_eq!(engine.find(find_in("")).await.id, present.id);
    let newer = engine.find(find_in("")).await;
    assert!(newer.is_waiting());

    let _watch = engine.call(absent.watch()).await.unwrap();
    assert_eq!(engine.find(find_in("")).await.id, absent.id);
    assert_eq!(engine.find(find_in("")).await.id, newer.id);
}

async fn a_player_never_meets_itself_and_the_oldest_table_goes_first(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[]).await;
    let older = engine.find(as_player("ann")).await;
    let newer = engine.find(as_player(" ann ")).await;
    assert!(newer.is_waiting() && newer.id != older.id);
    assert_eq!(engine.find(as_player("bob")).await.id, older.id);
    assert_eq!(engine.find(as_player("")).await.id, newer.id);
}

async fn a_table_that_has_ended_is_never_given_out(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[NO_OUTAGES, ("join_timeout", "5s")]).await;
    let left = engine.find(find_in("")).await;
    engine.call(left.leave()).await.unwrap();
    let expired = engine.find(find_in("")).await;
    engine.advance_seconds(6.0);
    let last = engine.find(find_in("")).await;
    assert!(expired.is_waiting() && last.is_waiting());
    let status = engine.call(expired.get()).await.unwrap().session.unwrap().status();
    assert_eq!(status, pb::SessionStatus::Aborted);
}

async fn a_larger_table_fills_the_seat_that_was_left(store: TestStore) {
    let engine = plugins::with_game(&store).start();
    let client = engine.client();
    let find = async |id| {
        client.find(pb::FindSessionRequest { game_id: plugins::GAME.into(), ..as_player(id) }).await
    };
    let ann = find("ann").await;
    let _watch = client.call(ann.watch()).await.unwrap();
    let bob = find("bob").await;
    let _watch = client.call(bob.watch()).await.unwrap();
    assert_eq!((&bob.id, bob.seat, bob.is_waiting()), (&ann.id, 1, true));
    assert_ne!(find("bob").await.id, ann.id);

    client.call(ann.leave()).await.unwrap();
    let back = find("ann").await;
    assert_eq!((&back.id, back.seat, back.is_waiting()), (&ann.id, 0, true));
    let cat = find("cat").await;
    assert_eq!((&cat.id, cat.seat, cat.is_waiting()), (&ann.id, 2, false));
}

async fn a_damaged_table_does_not_close_its_pool(store: TestStore) {
    let engine = ManualClockEngine::on(store.clone(), &[]).await;
    let damaged = engine.find(as_player("ann")).await;
    let sound = engine.find(as_player("ann")).await;
    let row = format!("session = {}", crate::sql::key_of(&damaged.id));
    store.edit("commits", "data", &row, |data| data[20] ^= 1).await;
    let engine = engine.restart_after(1.0).await;
    assert_eq!(engine.find(find_in("")).await.id, sound.id);
    assert!(engine.find(find_in("")).await.is_waiting());
}

#[tokio::test]
async fn tenants_never_meet_and_each_key_owns_its_tables() {
    let (engine, [acme, other]) = with_two_tenants(TestStore::memory().launch());
    let request = find_in("");
    let ours = acme.find(request.clone()).await;
    let theirs = other.find(request).await;
    assert!(theirs.is_waiting() && theirs.id != ours.id);
    let keyless = engine.client().call(find_in("")).await;
    assert_refused(keyless, Code::Unauthenticated, "API_KEY_NEEDED");

    let session_id = ours.id.clone();
    let join = pb::JoinSessionRequest { session_id: session_id.clone(), ..Default::default() };
    assert_refused(acme.call(join).await, Code::FailedPrecondition, "FORBIDDEN_BY_POLICY");
    let abort = pb::AbortSessionRequest { session_id, ..Default::default() };
    assert_refused(other.call(abort.clone()).await, Code::NotFound, "SESSION_NOT_FOUND");
    acme.call(abort).await.unwrap();
    assert!(acme.find(find_in("")).await.is_waiting());
}

#[tokio::test]
async fn bad_input_is_refused_and_takes_no_seat() {
    let engine = ManualClockEngine::on(TestStore::memory(), &[]).await;
    let (waiting, good) = (engine.find(find_in("")).await, find_in(""));
    let like = || good.clone();
    for (request, why, words) in [
        (pb::FindSessionRequest { game_id: "go".into(), ..like() }, "GAME_NOT_FOUND", "go"),
        (
            pb::FindSessionRequest { game_id: "peg-solitaire".into(), ..like() },
            "INVALID_FIELD",
            "1 seat",
        ),
        (pb::FindSessionRequest { seat_count: 1, ..like() }, "INVALID_FIELD", "seat_count"),
        (pb::FindSessionRequest { seat_count: 3, ..like() }, "INVALID_FIELD", "2 seats"),
        (pb::FindSessionRequest { seat_count: u32::MAX, ..like() }, "INVALID_FIELD", "seat_count"),
        (pb::FindSessionRequest { pool: "a\0b".into(), ..like() }, "INVALID_FIELD", "pool"),
        (pb::FindSessionRequest { pool: "x".repeat(5000), ..like() }, "LIMIT_EXCEEDED", "pool"),
        (
            pb::FindSessionRequest { request_id: "1".into(), ..like() },
            "INVALID_FIELD",
            "request_id",
        ),
        (
            pb::FindSessionRequest { options: strings(&[("x", "1")]), ..like() },
            "INVALID_OPTION",
            "x",
        ),
    ] {
        let status = engine.call(request).await.unwrap_err();
        assert_eq!(reason(&status), why);
        crate::assert_says(status.message(), &[words]);
    }
    assert_eq!(engine.find(good).await.id, waiting.id);
}
