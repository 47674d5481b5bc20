//! The session file that each release wrote. `docs/contributing/releases.md` describes the fixtures.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::world::World;

#[test]
fn a_session_that_a_release_remembered_can_be_played_to_its_end() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../engine/tests/releases/fixtures");
    let lines = include_str!("../../../RELEASES").lines();
    let names = lines.filter_map(|line| line.split_whitespace().next());
    let releases: Vec<_> = names.filter(|name| !name.starts_with('#')).collect();
    assert!(!releases.is_empty(), "RELEASES lists no release");
    releases.iter().for_each(|name| play_on(&fixtures.join(name)));
}

fn play_on(fixtures: &Path) {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(fixtures.join("sqlite/store.sqlite"), folder.path().join("parlor.db")).unwrap();
    let world = World::with(folder, "");
    let file = fs::read(fixtures.join("cli-session.json")).unwrap();
    let old: Value = serde_json::from_slice(&file).unwrap();
    let id = old["id"].as_str().unwrap();
    fs::create_dir_all(world.file_of(id).parent().unwrap()).unwrap();
    fs::write(world.file_of(id), file).unwrap();
    // The file names the port of an engine that is long gone.
    let run = |line: &str| world.run(&format!("{line} --server {} --json", world.address)).json();

    let listed = run("list")["sessions"][0].take();
    assert_eq!([&listed["id"], &listed["game_id"]], [&old["id"], &old["game_id"]]);

    // The other seat has rolled since, so only what the file remembers makes this a repeat.
    let record = world.run(&format!("export {id} --server {}", world.address)).json();
    let mut events = record["events"].as_array().unwrap().iter();
    let opening = events.find(|event| event["kind"] == "moved").unwrap();
    let text = opening["move"].as_str().unwrap();
    let repeated = run(&format!("move {id} {text} --request-id first-move"));
    assert_eq!(repeated["session"]["version"], opening["version"]);

    let moves = world.run(&format!("moves {id} --server {}", world.address)).ok();
    run(&format!("move {id} {} --request-id next-move", moves.lines().next().unwrap()));
    let mut new = world.record_of(id);
    new["sent_moves"].as_object_mut().unwrap().remove("next-move").unwrap();
    assert_kept(&new, &old, "the file");

    let ended = run(&format!("resign {id} --seat 0"));
    assert_eq!(ended["session"]["status"], "SESSION_STATUS_FINISHED");
    assert_eq!(ended["dice"]["verdict"], "checked", "{ended}");
}

/// Later releases may add members.
fn assert_kept(new: &Value, old: &Value, place: &str) {
    match old.as_object() {
        Some(old) => old.iter().for_each(|(name, old)| assert_kept(&new[name], old, name)),
        None => assert_eq!(new, old, "{place}"),
    }
}
