//! A session from its creation to its deletion.

use parlor_proto::v1::SessionStatus::{Aborted, Active, Finished, Waiting};
use parlor_proto::v1::event::Kind;
use tonic::Code::{FailedPrecondition, NotFound};

use crate::support::*;
use crate::{assert_says, kind, moves_in, play_out};

on_every_store!(
    every_game_is_played_to_its_end,
    play_begins_once_every_seat_is_taken,
    a_seat_may_resign_out_of_turn,
    an_ended_session_takes_no_more_commands,
    only_an_ended_session_is_deleted,
    ended_sessions_leave_memory,
    an_idle_session_leaves_memory_and_comes_back,
);

async fn every_game_is_played_to_its_end(store: TestStore) {
    let engine = store.serve().await;
    for game in engine.call(pb::ListGamesRequest::default()).await.unwrap().games {
        let table = engine.start(&game.id).await;
        assert_eq!((table.created.status(), table.tokens.len() as u32), (Active, game.min_seats));
        assert_eq!(table.created.rules_version, game.rules_version);
        let end = play_out(&engine, &table).await.pop().unwrap();
        assert_eq!((end.status(), end.results.len()), (Finished, 1), "{}", game.id);
        assert_eq!(view(&end).result.as_ref(), end.results.first());
        assert_eq!((&end.winners, view(&end).to_move.len()), (&end.results[0].winners, 0));

        let token = &table.tokens[end.viewer_seat.unwrap() as usize];
        assert_eq!(engine.get(&table, token).await, end);
        let drawn = engine.call(pb::GetSessionRequest { include_text: true, ..table.get(token) });
        assert!(view(&drawn.await.unwrap().session.unwrap()).text.lines().count() > 3);
    }
}

async fn play_begins_once_every_seat_is_taken(store: TestStore) {
    let engine = store.serve().await;
    let mut table = engine.create(open_seats(NOUGHTS, &[false, true])).await;
    assert_eq!((table.created.status(), &table.created.view), (Waiting, &None));
    assert_eq!((table.created.seats[1].open, table.tokens[1].as_str()), (true, ""));
    let early = engine.submit(table.submit(0, "b2")).await;
    assert_refused(early, FailedPrecondition, "SESSION_NOT_STARTED");

    let joined = engine.call(table.join(" Zoë ")).await.unwrap();
    let session = joined.session.unwrap();
    assert_eq!((joined.seat, session.viewer_seat, session.status()), (1, Some(1), Active));
    assert_eq!((session.seats[1].name.as_str(), session.seats[1].open), ("Zoë", false));
    assert_refused(engine.call(table.join("Cy")).await, FailedPrecondition, "TABLE_FULL");

    table.tokens[1] = joined.seat_token;
    let end = engine.play(&table, &QUICK_WIN).await;
    assert_eq!(end.seats.iter().map(|seat| seat.score).collect::<Vec<_>>(), [1, 0]);
    assert_eq!(moves_in(&engine.history(&table, &table.owner).await), QUICK_WIN);
}

async fn a_seat_may_resign_out_of_turn(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let end = engine.call(table.resign(1)).await.unwrap().session.unwrap();
    assert_eq!((end.status(), end.winners), (Finished, vec![0]));
    let history = engine.history(&table, &table.owner).await;
    assert!(history.iter().any(|step| matches!(kind(step), Kind::Resigned(by) if by.seat == 1)));
}

async fn an_ended_session_takes_no_more_commands(store: TestStore) {
    let engine = store.serve().await;
    let (finished, aborted) = (engine.start(NOUGHTS).await, engine.start(NOUGHTS).await);
    engine.play(&finished, &QUICK_WIN).await;
    let abort = pb::AbortSessionRequest { reason: "rain".into(), ..aborted.abort() };
    let end = engine.call(abort).await.unwrap().session.unwrap();
    assert_eq!((end.status(), end.winners.len(), end.results.len()), (Aborted, 0, 0));
    let last = engine.history(&aborted, &aborted.tokens[0]).await.pop().unwrap();
    assert!(matches!(kind(&last), Kind::Aborted(why) if why.reason == "rain"));

    for (table, how) in [(finished, "finished"), (aborted, "aborted")] {
        for outcome in [
            engine.call(table.submit(0, "c3")).await.map(drop),
            engine.call(table.resign(0)).await.map(drop),
            engine.call(table.abort()).await.map(drop),
        ] {
            assert_says(&assert_refused(outcome, FailedPrecondition, "SESSION_OVER"), &[how]);
        }
    }
}

async fn only_an_ended_session_is_deleted(store: TestStore) {
    let engine = store.serve().await;
    let request = pb::CreateSessionRequest { public: true, ..new_session(NOUGHTS) };
    let (table, neighbour) = (engine.create(request.clone()).await, engine.create(request).await);
    assert_refused(engine.call(table.delete()).await, FailedPrecondition, "SESSION_NOT_OVER");

    let end = engine.play(&table, &QUICK_WIN).await;
    let remains = engine.call(table.delete()).await.unwrap().session.unwrap();
    assert_eq!((remains.status(), remains.version, remains.id), (Finished, end.version, end.id));
    for outcome in [
        engine.call(table.get(&table.owner)).await.map(drop),
        engine.call(table.watch(&table.owner, Some(0))).await.map(drop),
        engine.call(table.submit(0, "c3")).await.map(drop),
        engine.call(table.join("Cy")).await.map(drop),
    ] {
        assert_refused(outcome, NotFound, "SESSION_NOT_FOUND");
    }
    let listed = engine.call(pb::ListSessionsRequest::default()).await.unwrap().sessions;
    assert_eq!(listed.iter().map(|summary| &summary.id).collect::<Vec<_>>(), [&neighbour.id]);
}

async fn ended_sessions_leave_memory(store: TestStore) {
    let engine = store.serve().await;
    let in_memory = async |count| {
        eventually("ended sessions leave", async || engine.engine.sessions_in_memory() == count)
            .await;
    };
    let (won, resigned) = (engine.start(NOUGHTS).await, engine.start(NOUGHTS).await);
    let aborted = engine.start(NOUGHTS).await;
    let _unread = engine.watch(&won, &won.owner, None).await;
    assert_eq!(engine.engine.sessions_in_memory(), 3);

    engine.play(&won, &QUICK_WIN).await;
    in_memory(2).await;
    engine.call(resigned.resign(0)).await.unwrap();
    in_memory(1).await;
    engine.call(aborted.abort()).await.unwrap();
    in_memory(0).await;

    engine.history(&won, &won.owner).await;
    let unknown = pb::GetSessionRequest { session_id: "0".repeat(won.id.len()), ..won.get("") };
    assert_refused(engine.call(unknown).await, NotFound, "SESSION_NOT_FOUND");
    in_memory(0).await;
}

async fn an_idle_session_leaves_memory_and_comes_back(store: TestStore) {
    let engine = store.serve_with(&[("idle_timeout", "10ms")]).await;
    let table = engine.start(NOUGHTS).await;
    let before = engine.play(&table, &QUICK_WIN[..2]).await;
    eventually("the session leaves", async || engine.engine.sessions_in_memory() == 0).await;
    assert_eq!(engine.get(&table, &table.tokens[1]).await, before);
    assert_eq!(engine.play(&table, &QUICK_WIN[2..]).await.winners, [0]);
}

#[tokio::test]
async fn past_idle_sessions_the_least_used_leave_memory_but_watched_ones_stay() {
    let engine = TestStore::memory().serve_with(&[("idle_sessions", "6")]).await;
    let watched = engine.start(NOUGHTS).await;
    let mut watch = engine.watch(&watched, &watched.owner, None).await;
    watch.next().await;
    let mut tables = Vec::new();
    for _ in 0..30 {
        tables.push(engine.start(NOUGHTS).await);
        assert!(engine.engine.sessions_in_memory() <= 7);
    }
    assert!(engine.engine.sessions_in_memory() >= 4);
    for table in tables.iter().chain([&watched]) {
        assert_eq!(engine.play(table, &QUICK_WIN).await.winners, [0]);
    }
    assert_eq!(moves_in(&watch.rest().await), QUICK_WIN);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_game_is_played_on_any_number_of_threads() {
    for threads in ["1", "3"] {
        let mut engine = TestStore::sqlite().launch().args(["--threads", threads]).start();
        let client = engine.client();
        let table = client.start(NOUGHTS).await;
        let watch = client.watch(&table, &table.owner, Some(0)).await;
        client.play(&table, &QUICK_WIN).await;
        assert_eq!(moves_in(&watch.rest().await), QUICK_WIN);
        assert!(engine.terminate().success());
    }
}
