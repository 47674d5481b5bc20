//! A bot still moves if the engine that began its turn crashes or stalls.

use rustix::process::Signal;

use crate::support::*;
use crate::{PEBBLES, moved, next_move, with_bots};

/// A session in which the bot has the first move, and takes long to choose it.
fn slow_bot_session() -> pb::CreateSessionRequest {
    let options = strings(&[("first", "white"), ("radius", "8")]);
    pb::CreateSessionRequest { options, ..with_bots(PEBBLES, &["strong", ""]) }
}

on_every_store!(durable: a_bot_moves_after_a_crash);

async fn a_bot_moves_after_a_crash(store: TestStore) {
    let mut engine = store.launch().start();
    let table = engine.client().create(slow_bot_session()).await;
    engine.restart();
    assert_eq!(next_move(&engine.client(), &table, 0).await.0.seat, 0);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn another_replica_takes_over_and_the_first_does_not_move_as_well() {
    let store = TestStore::postgres();
    let (frozen, other) = (store.launch().start(), store.launch().start());
    let table = frozen.client().create(slow_bot_session()).await;
    frozen.signal(Signal::STOP);
    next_move(&other.client(), &table, 0).await;
    frozen.signal(Signal::CONT);

    // The first replica answers this only after it has finished with the interrupted turn.
    let client = frozen.client();
    let reply = view(&client.get(&table, &table.tokens[1]).await).legal_moves[0].clone();
    let version = client.submit(table.submit(1, &reply)).await.unwrap().version;
    next_move(&client, &table, version).await;
    let events = client.history(&table, &table.owner).await.into_iter();
    let movers = events.filter_map(|message| Some(moved(message.event?.kind?)?.seat));
    assert_eq!(Vec::from_iter(movers), [0, 1, 0]);
}

#[tokio::test]
async fn a_bot_that_cannot_move_is_not_tried_again_at_once_and_its_session_expires() {
    let engine =
        TestStore::memory().launch().args(["--move-timeout=2s", "--max-session-events=2"]).start();
    let client = engine.client();
    let table = client.create(with_bots(NOUGHTS, &["random", ""])).await;
    let last = client.watch(&table, &table.owner, None).await.rest().await.pop().unwrap();
    assert_eq!(last.session.unwrap().status(), pb::SessionStatus::Aborted);
    engine.log.wait_for("a bot cannot act");
    assert_eq!(engine.log.text().matches("a bot cannot act").count(), 1);
}
