//! New versions and new builds of a game that has sessions.

use std::env::consts::DLL_EXTENSION;
use std::path::PathBuf;

use tonic::Code;

use crate::builds::{TALLY, digest, tally};
use crate::host::*;
use crate::support::*;

fn cached_path(store: &TestStore, library: &[u8]) -> PathBuf {
    let cache = store.sqlite_file().with_added_extension("libraries");
    cache.join(digest(library)).with_extension(DLL_EXTENSION)
}

#[tokio::test]
async fn a_session_keeps_its_version_through_an_upgrade_and_a_restart() {
    let mut engine = host(&TestStore::sqlite(), &tally(&[])).start();
    let table = engine.client().start(TALLY).await;
    install(&engine, &tally(&["-DVERSIONS=2"])).await;
    for total in ["1", "2"] {
        assert_eq!(version_in_play(&engine.client()).await, "2");
        assert_eq!(position_after(&engine.client(), &table, "1").await, total);
        engine.restart();
    }
}

#[tokio::test]
async fn new_sessions_get_the_highest_version_of_all_files() {
    let launch = host(&TestStore::memory(), &tally(&["-DVERSIONS=2"]))
        .file("plugins/a.so", tally(&["-DVERSIONS=1,3"]));
    assert_eq!(version_in_play(&launch.start().client()).await, "3");
}

#[tokio::test]
async fn a_build_that_replays_differently_never_goes_live() {
    let old = tally(&[]);
    let mut engine = host(&TestStore::sqlite(), &old).start();
    let table = engine.client().start(TALLY).await;
    engine.client().play(&table, &["1"]).await;
    overwrite(&engine, &tally(&["-DBONUS=1"]));
    for total in ["2", "3"] {
        let refusal = engine.log.wait_for("skipped a plugin");
        assert!(refusal.contains("does not replay") && refusal.contains("--dev"), "{refusal}");
        assert_eq!(offered_game(&engine.client()).await.unwrap().library_digest, digest(&old));
        assert_eq!(position_after(&engine.client(), &table, "1").await, total);
        engine.restart();
    }
}

#[tokio::test]
async fn a_mended_build_takes_over_a_session_that_was_stuck() {
    let engine = host(&TestStore::sqlite(), &tally(&[])).start();
    let client = engine.client();
    let table = client.start(TALLY).await;
    client.play(&table, &["1", "2"]).await;
    fault(&client, &table, "segfault").await;
    install(&engine, &tally(&["-DMENDED"])).await;
    assert_eq!(position_after(&client, &table, "segfault").await, "4");
}

#[tokio::test]
async fn a_replaced_build_is_kept_until_its_last_session_is_deleted() {
    let store = TestStore::sqlite();
    let [first, second, third] =
        [1, 2, 3].map(|version| tally(&[&format!("-DVERSIONS={version}")]));
    let engine = host(&store, &first).args(["--idle-timeout=100ms"]).start();
    let client = engine.client();
    let table = client.start(TALLY).await;
    install(&engine, &second).await;
    install(&engine, &third).await;
    eventually("the unused build is gone", async || !cached_path(&store, &second).exists()).await;
    assert!(cached_path(&store, &first).exists());

    client.call(table.abort()).await.unwrap();
    client.call(table.delete()).await.unwrap();
    eventually("the first build is gone", async || !cached_path(&store, &first).exists()).await;
    assert!(cached_path(&store, &third).exists());
}

#[tokio::test]
async fn a_pin_holds_new_sessions_at_a_version_of_the_same_or_a_replaced_build() {
    let launch = host(&TestStore::sqlite(), &tally(&["-DVERSIONS=1,2,3"]));
    let mut engine = launch.args(["--pinned-rules=tally=2"]).start();
    assert_eq!(offered_game(&engine.client()).await.unwrap().rules_version, 2);
    engine.kill();
    overwrite(&engine, &tally(&["-DVERSIONS=4"]));
    let engine = engine.launch.start();
    assert_eq!(version_in_play(&engine.client()).await, "2");
}

#[tokio::test]
async fn a_pin_on_a_missing_version_refuses_new_sessions_until_it_comes() {
    let engine = host(&TestStore::memory(), &tally(&[])).args(["--pinned-rules=tally=2"]).start();
    assert!(engine.log.wait_for("pinned_rules").contains("version 2 of the rules of tally"));
    let refusal = engine.client().call(new_session(TALLY)).await;
    assert_refused(refusal, Code::Unavailable, "RULES_UNAVAILABLE");
    install(&engine, &tally(&["-DVERSIONS=2"])).await;
    assert_eq!(version_in_play(&engine.client()).await, "2");
}

#[tokio::test]
async fn a_removed_build_goes_on_playing_if_the_next_would_play_differently() {
    let mut engine = host(&TestStore::sqlite(), &tally(&[])).start();
    let (other_file, other_rules) = (engine.launch.path("plugins/b.so"), tally(&["-DBONUS=1"]));
    std::fs::write(&other_file, &other_rules).unwrap();
    until_offered(&engine, &other_rules).await;
    let table = engine.client().start(TALLY).await;
    assert_eq!(position_after(&engine.client(), &table, "1").await, "2");
    std::fs::remove_file(other_file).unwrap();
    engine.log.wait_for("a plugin was removed");
    for total in ["4", "6"] {
        assert_eq!(position_after(&engine.client(), &table, "1").await, total);
        engine.restart();
    }
}
