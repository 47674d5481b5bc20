//! The JSON records that each release exported.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::fixture::Release;
use crate::steps::{export, succeed};
use crate::support::*;

#[tokio::test]
async fn a_stored_session_exports_as_it_did() {
    for release in Release::all() {
        let fixture = release.sqlite();
        let (engine, sessions) = (release.launch(&fixture.store).start(), fixture.sessions());
        for (name, path) in release.records() {
            let mut old = read(&path);
            let new = export(&engine.client(), &sessions[&name].table()).await;
            let mut new: Value = serde_json::from_slice(&new).unwrap();
            if name == "running-clock" {
                // Each engine that opens the store gives back another span of time.
                [&mut old, &mut new].into_iter().for_each(drop_last_time_given_back);
            }
            assert_contains(&new, &old, &format!("{}/{name}", release.name));
        }
    }
}

#[test]
fn every_record_of_an_ended_session_verifies() {
    for release in Release::all() {
        let mut records = release.records();
        records.retain(|_, path| read(path)["imported"] == false && has_ended(&read(path)));
        assert!(!records.is_empty());
        for path in records.values() {
            succeed(release.with_plugins(Launch::bare().args(["verify"]).args([path])));
        }
    }
}

#[tokio::test]
async fn every_record_imports_with_its_moves_and_results() {
    for release in Release::all() {
        let engine = release.with_plugins(TestStore::memory().launch()).start();
        let client = engine.client();
        for (name, path) in release.records() {
            let data = fs::read(&path).unwrap();
            let request = pb::ImportSessionRequest { data, ..Default::default() };
            let pb::ImportSessionResponse { session, owner_token, .. } =
                client.call(request).await.expect(&name);
            let imported = pb::CreateSessionResponse { session, owner_token, ..Default::default() };
            let again = export(&client, &imported.into()).await;
            assert_eq!(
                play(&serde_json::from_slice(&again).unwrap()),
                play(&read(&path)),
                "{name}"
            );
        }
    }
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn has_ended(record: &Value) -> bool {
    record["events"].as_array().unwrap().last().unwrap().get("dice_seed").is_some()
}

/// What an import keeps of a record: the setup, and each move, roll and result.
fn play(record: &Value) -> Vec<Value> {
    let setup = ["game_id", "options", "position", "match"].map(|member| &record[member]);
    let events = record["events"].as_array().unwrap().iter();
    let steps = events.flat_map(|it| ["move", "outcome", "points"].map(|member| it.get(member)));
    setup.into_iter().chain(steps.flatten()).cloned().collect()
}

fn drop_last_time_given_back(record: &mut Value) {
    let events = record["events"].as_array_mut().unwrap();
    while events.pop_if(|event| event["kind"] == "time_given_back").is_some() {}
}

/// Later engines may add members.
fn assert_contains(new: &Value, old: &Value, place: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (name, old) in old {
                let new = new.get(name).unwrap_or_else(|| panic!("{place}/{name} is gone"));
                assert_contains(new, old, &format!("{place}/{name}"));
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            for (index, (new, old)) in new.iter().zip(old).enumerate() {
                assert_contains(new, old, &format!("{place}/{index}"));
            }
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}
