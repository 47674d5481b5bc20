//! Games in play outlive the engine.

use crate::support::*;

on_every_store!(durable: a_deploy_keeps_games_in_play);

async fn a_deploy_keeps_games_in_play(store: TestStore) {
    let mut engine = store.launch().start();
    let table = engine.client().start(NOUGHTS).await;
    let before = engine.client().play(&table, &QUICK_WIN[..2]).await;
    assert!(engine.terminate().success());

    let engine = store.serve().await;
    assert_eq!(engine.get(&table, &table.tokens[1]).await, before);
    assert_eq!(engine.play(&table, &QUICK_WIN[2..]).await.winners, [0]);
}
