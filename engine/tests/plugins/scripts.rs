//! Scripts in the plugins folder.

use std::fs;

use tonic::Code;

use crate::builds::digest;
use crate::host::*;
use crate::support::*;

pub const STONES: &str = "stones";
pub const SOURCE: &str = include_str!("games/stones.js");
const SCRIPT: &str = "plugins/stones.js";
/// Where the move "boom" throws.
pub const THROW: &str = "stones.js:16";

pub fn edited(from: &str, to: &str) -> String {
    assert!(SOURCE.contains(from), "{from}");
    SOURCE.replace(from, to)
}

pub fn with_secrets(source: &str) -> String {
    source.replace("freeText: true,", "freeText: true, view: () => ({}),")
}

pub fn script_host(store: &TestStore, source: &str) -> Launch {
    empty_host(store).file(SCRIPT, source)
}

/// Saves the script, and waits until it is loaded.
pub async fn save(engine: &Process, source: &str) {
    fs::write(engine.launch.path(SCRIPT), source).unwrap();
    engine.log.wait_for(&format!(
        "rules_version={} build={:.12}",
        version(source),
        digest(source.as_bytes())
    ));
}

fn version(source: &str) -> &str {
    &source.split_once("rulesVersions: [").unwrap().1[..1]
}

#[tokio::test]
async fn a_saved_script_is_played_in_a_worker_and_its_companions_are_ignored() {
    let companions =
        ["a.test.js", "a.spec.mjs", "eslint.config.js", "parlor.d.ts", ".#a.js", "a.js~", "#a.js#"];
    let launch = empty_host(&TestStore::memory()).args(["--trusted-plugins=stones"]);
    let launch = companions.iter().fold(launch, |it, name| it.file(format!("plugins/{name}"), "("));
    let engine = launch.file("plugins/test.MJS", edited("\"stones\"", "\"module\"")).start();
    save(&engine, SOURCE).await;
    let client = engine.client();
    assert_eq!(position_after(&client, &client.start(STONES).await, "2").await, "8");

    let games = client.call(pb::ListGamesRequest::default()).await.unwrap().games;
    let find = |id| games.iter().find(|game| game.id == id);
    assert_eq!(find(STONES).unwrap().library_digest, digest(SOURCE.as_bytes()));
    assert!(find("module").is_some() && find("javascript").is_none());
    assert!(engine.log.wait_for_nth(1, "isolated").contains(STONES));
    assert!(!engine.log.text().contains("skipped"), "{}", engine.log.text());
}

#[tokio::test]
async fn a_broken_script_is_reported_once_by_line_and_the_last_build_plays_on() {
    let mut engine = script_host(&TestStore::memory(), SOURCE).start();
    let client = engine.client();
    let table = client.start(STONES).await;
    fs::write(engine.launch.path(SCRIPT), edited("const PILE = 10", "const PILE = = 10")).unwrap();
    let error = engine.log.wait_for("skipped a plugin");
    assert!(error.contains("stones.js:2") && error.contains("SyntaxError"), "{error}");
    assert!(fault(&client, &table, "boom").await.contains(THROW));
    assert_eq!(position_after(&client, &table, "1").await, "9");

    save(&engine, &edited("\"take 1 or 2\"", "\"no\"")).await;
    engine.kill();
    assert_eq!(engine.log.whole().matches("skipped a plugin").count(), 1);
}

#[tokio::test]
async fn a_replaced_script_is_kept_for_its_sessions_and_needs_no_stored_interpreter() {
    let store = TestStore::sqlite();
    let mut engine = script_host(&store, SOURCE).start();
    let table = engine.client().start(STONES).await;
    save(&engine, &edited("[1]", "[2]").replace("PILE = 10", "PILE = 20")).await;
    engine.kill();
    let cache = store.sqlite_file().with_added_extension("libraries");
    let interpreter = cache.join(digest(parlor_engine::INTERPRETER));
    fs::remove_file(interpreter.with_extension(std::env::consts::DLL_EXTENSION)).unwrap();

    let engine = engine.launch.start();
    let client = engine.client();
    assert_eq!(position_after(&client, &table, "1").await, "9");
    assert_eq!(position_after(&client, &client.start(STONES).await, "1").await, "19");
}

#[tokio::test]
async fn a_game_with_secrets_shows_neither_its_faults_nor_its_output() {
    let mut engine = script_host(&TestStore::memory(), &with_secrets(SOURCE)).start();
    let client = engine.client();
    let table = client.start(STONES).await;
    assert!(fault(&client, &table, "boom").await.ends_with("so is withheld"));
    client.play(&table, &["say"]).await;

    let always_throws = with_secrets(&edited("move === \"boom\"", "move"));
    fs::write(engine.launch.path(SCRIPT), always_throws).unwrap();
    assert!(engine.log.wait_for("skipped a plugin").contains(THROW));
    engine.kill();
    assert!(!engine.log.whole().contains("a secret"));
}

#[tokio::test]
async fn only_in_development_is_a_caller_told_why_a_game_is_missing() {
    let broken = edited("const PILE = 10", "const PILE = = 10");
    for flags in [&[][..], &["--dev"]] {
        let engine = script_host(&TestStore::memory(), &broken).args(flags).start();
        let refusal = offered_game(&engine.client()).await;
        let message = assert_refused(refusal, Code::NotFound, "GAME_NOT_FOUND");
        let is_told = message.contains("stones.js:2: SyntaxError");
        assert_eq!(is_told, !flags.is_empty(), "{message}");
    }
}

#[test]
fn two_files_with_the_same_rules_are_named_in_a_warning() {
    let mut engine = script_host(&TestStore::memory(), SOURCE)
        .file("plugins/copy.js", edited("PILE = 10", "PILE = 20"))
        .file("plugins/next.js", edited("[1]", "[2]"))
        .start();
    let warning = engine.log.wait_for("the same id");
    assert!(warning.contains("stones.js") && warning.contains("copy.js"), "{warning}");
    engine.kill();
    assert_eq!(engine.log.whole().matches("the same id").count(), 1);
}

#[tokio::test]
async fn verifying_a_record_of_an_unknown_game_names_the_flag() {
    let engine = script_host(&TestStore::memory(), SOURCE).start();
    let client = engine.client();
    let table = client.start(STONES).await;
    let (session_id, seat_token) = (table.id.clone(), table.owner.clone());
    let request =
        pb::ExportSessionRequest { session_id, seat_token, format: "json".into(), as_seat: None };
    let record = client.call(request).await.unwrap().data;
    let verify = Launch::bare().file("record.json", &record).args(["verify", "record.json"]);
    let error = String::from_utf8(verify.command().output().unwrap().stderr).unwrap();
    assert!(error.contains("no game") && error.contains("--plugins DIR"), "{error}");
}
