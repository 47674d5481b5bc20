//! The `dev` setting.

use std::fs;

use crate::builds::{TALLY, digest, tally};
use crate::host::*;
use crate::scripts::{SOURCE, STONES, THROW, edited, save, script_host, with_secrets};
use crate::support::*;

#[tokio::test]
async fn sessions_move_to_changed_rules_if_those_replay_them_and_otherwise_stay() {
    let mut engine = script_host(&TestStore::sqlite(), SOURCE).args(["--dev"]).start();
    engine.log.wait_for("not for production");
    let client = engine.client();
    let (stays, moves) = (client.start(STONES).await, client.start(STONES).await);
    client.play(&stays, &["2"]).await;
    client.play(&moves, &["1"]).await;

    save(&engine, &edited("? 2 : 1", "? 3 : 1")).await;
    assert!(engine.log.wait_for("stays on its old build").contains(&stays.id));
    assert!(engine.log.wait_for("moved to the new build").contains("count=1"));
    assert_eq!(position_after(&client, &stays, "2").await, "6");
    assert_eq!(position_after(&client, &moves, "2").await, "6");

    // Each of three builds now has a session that no other replays.
    engine.kill();
    fs::write(engine.launch.path("plugins/stones.js"), edited("? 2 : 1", "? 4 : 1")).unwrap();
    let engine = engine.launch.start();
    let client = engine.client();
    assert_eq!(position_after(&client, &stays, "2").await, "4");
    assert_eq!(position_after(&client, &moves, "2").await, "3");
    assert_eq!(position_after(&client, &client.start(STONES).await, "2").await, "6");
}

#[tokio::test]
async fn an_old_library_outlasts_the_flag_and_is_deleted_with_its_last_session() {
    let (store, old) = (TestStore::sqlite(), tally(&[]));
    let mut engine = host(&store, &old).args(["--dev"]).start();
    let table = engine.client().start(TALLY).await;
    engine.client().play(&table, &["1"]).await;
    install(&engine, &tally(&["-DBONUS=1"])).await;
    engine.client().play(&table, &["print"]).await;
    engine.log.wait_for("a plugin printed: chatter");
    engine.kill();

    let engine =
        host(&store, &tally(&["-DBONUS=1", "-DMENDED"])).args(["--idle-timeout=100ms"]).start();
    assert!(!engine.log.text().contains("skipped"), "{}", engine.log.text());
    let client = engine.client();
    assert_eq!(position_after(&client, &table, "1").await, "3");
    let copy = store.sqlite_file().with_added_extension("libraries").join(digest(&old));
    let copy = copy.with_extension(std::env::consts::DLL_EXTENSION);
    assert!(copy.exists());
    client.call(table.abort()).await.unwrap();
    client.call(table.delete()).await.unwrap();
    eventually("the old build is gone", async || !copy.exists()).await;
}

#[tokio::test]
async fn the_faults_and_output_of_a_game_with_secrets_are_shown() {
    let launch = script_host(&TestStore::memory(), &with_secrets(SOURCE));
    let engine = launch.env("PARLOR_DEV", "true").start();
    let client = engine.client();
    let table = client.start(STONES).await;
    let message = fault(&client, &table, "boom").await;
    assert!(message.contains(THROW) && message.contains("a secret"), "{message}");
    engine.log.wait_for(THROW);
    client.play(&table, &["say"]).await;
    assert!(engine.log.wait_for("a plugin printed: a secret").contains("stones.js"));
}
