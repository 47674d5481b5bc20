//! Plugin files that are added, changed and removed while the engine runs.

use std::fs;
use std::io::{self, Write};
use std::net::TcpStream;
use std::os::unix::fs::symlink;

use tonic::Code;

use crate::builds::{TALLY, digest, tally};
use crate::host::*;
use crate::support::*;

#[tokio::test]
async fn a_half_copied_file_is_skipped_and_then_loaded_once_it_is_whole() {
    let (engine, library) = (empty_host(&TestStore::memory()).start(), tally(&[]));
    overwrite(&engine, &library[..library.len() / 3]);
    assert!(engine.log.wait_for("skipped a plugin").contains("tally.so"));
    assert_refused(offered_game(&engine.client()).await, Code::NotFound, "GAME_NOT_FOUND");

    install(&engine, &library).await;
    assert_eq!(version_in_play(&engine.client()).await, "1");
}

#[tokio::test]
async fn a_volume_is_followed_through_the_swap_of_its_data_link() {
    let (old, new) = (tally(&[]), tally(&["-DVERSIONS=2"]));
    let launch = empty_host(&TestStore::memory())
        .file("plugins/..old/tally.so", &old)
        .file("plugins/..new/tally.so", &new);
    symlink("..old", launch.path("plugins/..data")).unwrap();
    symlink("..data/tally.so", launch.path(FILE)).unwrap();
    let engine = launch.start();
    assert_eq!(version_in_play(&engine.client()).await, "1");

    symlink("..new", launch.path("plugins/..data_tmp")).unwrap();
    fs::rename(launch.path("plugins/..data_tmp"), launch.path("plugins/..data")).unwrap();
    fs::remove_dir_all(launch.path("plugins/..old")).unwrap();
    until_offered(&engine, &new).await;
    assert_eq!(version_in_play(&engine.client()).await, "2");
}

#[tokio::test]
async fn each_bad_file_is_skipped_with_its_cause_even_if_trusted() {
    let bad = [
        ("empty.so", Vec::new(), "cannot be opened as a shared library"),
        ("text.dll", "Not a library. ".repeat(20).into(), "cannot be opened as a shared library"),
        ("other.so", tally(&["-Dparlor_game=other"]), "exports no function parlor_game"),
        ("version.so", tally(&["-DVERSIONS=0"]), "at least one rules version"),
        ("crash.so", tally(&["-DON_LOAD=crash()"]), "while loading, its worker ended with signal"),
        ("spin.so", tally(&["-DON_LOAD=spin()"]), "while loading, it took longer than 2s"),
        ("moves.so", tally(&["-DON_MOVE=crash()"]), "it failed a short random game"),
    ];
    let good = tally(&[]);
    let mut launch = host(&TestStore::memory(), &good);
    for (name, contents, _) in &bad {
        launch = launch.file(format!("plugins/{name}"), contents);
    }
    fs::create_dir(launch.path("plugins/folder.so")).unwrap();
    symlink("nowhere", launch.path("plugins/link.so")).unwrap();
    let engine = launch.args(["--plugin-timeout=2s", "--trusted-plugins=tally"]).start();

    let odd = [("folder.so", "not a regular file"), ("link.so", "No such file")];
    for (name, cause) in bad.iter().map(|(name, _, cause)| (*name, *cause)).chain(odd) {
        let line = engine.log.wait_for(name);
        assert!(line.contains("skipped a plugin") && line.contains(cause), "{line}");
    }
    assert_eq!(engine.log.text().matches("skipped a plugin").count(), bad.len() + odd.len());
    assert_eq!(offered_game(&engine.client()).await.unwrap().library_digest, digest(&good));
}

#[tokio::test]
async fn a_bad_file_leaves_the_last_good_build_on_offer_also_after_a_restart() {
    let mut engine = host(&TestStore::sqlite(), &tally(&[])).start();
    overwrite(&engine, &tally(&["-DVERSIONS=2", "-DON_MOVE=crash()"]));
    engine.log.wait_for("skipped a plugin");
    assert_eq!(version_in_play(&engine.client()).await, "1");
    engine.restart();
    assert_eq!(version_in_play(&engine.client()).await, "1");
}

#[tokio::test]
async fn a_removed_file_stops_new_sessions_while_those_in_play_go_on() {
    let mut engine = host(&TestStore::sqlite(), &tally(&[])).start();
    let table = engine.client().start(TALLY).await;
    fs::remove_file(engine.launch.path(FILE)).unwrap();
    engine.log.wait_for("a plugin was removed");

    for total in ["2", "4"] {
        let client = engine.client();
        let refusal = client.call(new_session(TALLY)).await;
        assert!(assert_refused(refusal, Code::NotFound, "GAME_NOT_FOUND").contains("removed"));
        let listed = client.call(pb::ListGamesRequest::default()).await.unwrap().games;
        assert!(listed.iter().all(|game| game.id != TALLY));
        assert_eq!(position_after(&client, &table, "2").await, total);
        engine.restart();
    }
}

#[tokio::test]
async fn a_session_without_its_rules_names_them_and_resumes_when_they_return() {
    let (store, library) = (TestStore::sqlite(), tally(&[]));
    let mut engine = host(&store, &library).start();
    let table = engine.client().start(TALLY).await;
    engine.client().play(&table, &["1", "2"]).await;
    engine.kill();
    fs::remove_dir_all(store.sqlite_file().with_added_extension("libraries")).unwrap();

    let engine = empty_host(&store).start();
    let refusal = engine.client().submit(table.submit(0, "1")).await;
    let message = assert_refused(refusal, Code::Unavailable, "RULES_UNAVAILABLE");
    assert!(message.contains("version 1 of the rules of tally"), "{message}");

    install(&engine, &library).await;
    assert_eq!(position_after(&engine.client(), &table, "1").await, "4");
}

#[tokio::test]
async fn skipped_files_and_faults_are_counted() {
    let launch = host(&TestStore::memory(), &tally(&[])).file("plugins/empty.so", "");
    let engine = launch.args(["--ops-listen=127.0.0.1:0"]).start();
    let client = engine.client();
    fault(&client, &client.start(TALLY).await, "abort").await;

    let announced = engine.log.wait_for("metrics and probes on ");
    let mut ops = TcpStream::connect(announced.rsplit(' ').next().unwrap()).unwrap();
    ops.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    let metrics = io::read_to_string(ops).unwrap();
    assert!(metrics.contains("plugins_skipped_total 1\n"), "{metrics}");
    assert!(metrics.contains("plugin_faults_total{game=\"tally\"} 1\n"), "{metrics}");
}
