//! A game from the operator's folder, and the refusals that no bundled game leads to.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use tonic::Code;

use crate::assert_says;
use crate::support::*;
use crate::versions::with_expected_version;

pub const GAME: &str = "roll-call";

static LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("library");
    let mut compiler = Command::new("cc");
    compiler.args([
        "-shared",
        "-fPIC",
        "-I../games/abi/include",
        "tests/service/roll_call.c",
        "-o",
    ]);
    assert!(compiler.arg(&library).status().unwrap().success());
    fs::read(library).unwrap()
});

on_every_store!(seats_that_move_together_go_on_past_a_fault_and_a_resignation);
on_every_store!(durable: a_session_waits_for_its_missing_rules);

fn plugin(name: &str) -> String {
    format!("plugins/{name}.{}", std::env::consts::DLL_EXTENSION)
}

pub fn with_game(store: &TestStore) -> Launch {
    store.launch().file(plugin(GAME), &*LIBRARY).args(["--plugins", "plugins"])
}

async fn seats_that_move_together_go_on_past_a_fault_and_a_resignation(store: TestStore) {
    let engine = with_game(&store).start();
    let client = engine.client();
    let table = client.start(GAME).await;
    assert_refused(client.submit(table.submit(0, "boom")).await, Code::Internal, "PLUGIN_FAULT");
    assert_eq!(client.get(&table, &table.owner).await, table.created);

    let here = |seat| {
        client.submit(with_expected_version(table.created.version, table.submit(seat, "here")))
    };
    assert_eq!(view(&here(2).await.unwrap()).to_move, [0, 1]);
    client.call(table.resign(1)).await.unwrap();
    let again = client.call(table.resign(1)).await;
    assert_refused(again, Code::FailedPrecondition, "ALREADY_RESIGNED");
    assert_eq!(here(0).await.unwrap().winners, [0, 2]);
}

async fn a_session_waits_for_its_missing_rules(store: TestStore) {
    let mut engine = with_game(&store).start();
    let client = engine.client();
    let (in_play, finished) = (client.start(GAME).await, client.start(GAME).await);
    client.play(&in_play, &["here"]).await;
    let end = client.play(&finished, &["here"; 3]).await;
    engine.terminate();

    // The engine keeps its own copies beside a SQLite file.
    if let Some(file) = store.setting.strip_prefix("sqlite:") {
        fs::remove_dir_all(format!("{file}.libraries")).unwrap();
    }
    let mut without = store.launch().start();
    let moved = without.client().submit(in_play.submit(1, "here")).await;
    assert_says(&assert_refused(moved, Code::Unavailable, "RULES_UNAVAILABLE"), &[GAME]);
    assert_eq!(without.client().get(&finished, &finished.tokens[2]).await, end);
    without.terminate();

    engine.restart();
    assert_eq!(engine.client().play(&in_play, &["here"; 2]).await.winners, [0, 1, 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_that_is_no_plugin_is_named_and_skipped() {
    let engine = with_game(&TestStore::memory())
        .file(plugin("empty"), "")
        .file(plugin("letter"), "Dear Ann,\n".repeat(100))
        .file(plugin("halved"), &LIBRARY[..LIBRARY.len() / 2])
        .start();
    for name in ["empty", "letter", "halved"] {
        assert_says(&engine.log.wait_for(&plugin(name)), &["WARN"]);
    }
    let games = engine.client().call(pb::ListGamesRequest::default()).await.unwrap().games;
    assert_eq!((games.len(), games[4].id.as_str()), (5, GAME));
}
