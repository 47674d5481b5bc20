//! Games in progress survive a restart of the engine.

use crate::retries::repeatable_create;
use crate::support::*;
use crate::with_request_id;

on_every_store!(durable: a_deploy_keeps_games_in_play, a_retry_gets_its_first_answer_after_a_crash);

async fn a_deploy_keeps_games_in_play(store: TestStore) {
    let mut engine = store.launch().start();
    let table = engine.client().start(NOUGHTS).await;
    let before = engine.client().play(&table, &QUICK_WIN[..2]).await;
    assert!(engine.terminate().success());

    // The second engine has another working folder and home, so only the store is shared.
    let successor = store.launch().start();
    let client = successor.client();
    assert_eq!(client.get(&table, &table.tokens[1]).await, before);
    assert_eq!(client.play(&table, &QUICK_WIN[2..]).await.winners, [0]);
}

async fn a_retry_gets_its_first_answer_after_a_crash(store: TestStore) {
    let mut engine = store.launch().start();
    let client = engine.client();
    let create = repeatable_create(open_seats(NOUGHTS, &[false, true]));
    let table = client.create(create.clone()).await;
    let join = pb::JoinSessionRequest { request_id: unique_id(), ..table.join("Bob") };
    let joined = client.call(join.clone()).await.unwrap();
    let submit = with_request_id(table.submit(0, "b2"));
    let moved = client.submit(submit.clone()).await.unwrap();
    let gone = client.start(NOUGHTS).await;
    client.call(gone.abort()).await.unwrap();
    let deleted = client.call(gone.delete()).await.unwrap();

    engine.restart();
    let client = engine.client();
    assert_eq!(client.create(create).await, table);
    assert_eq!(client.call(join).await.unwrap(), joined);
    assert_eq!(client.submit(submit).await.unwrap(), moved);
    assert_eq!(client.call(gone.delete()).await.unwrap(), deleted);
}
