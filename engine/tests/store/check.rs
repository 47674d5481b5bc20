//! `store check` and `store set-aside`.

use std::fs;

use parlor_proto::v1::match_format::Format;
use tonic::Code;

use crate::commands::*;
use crate::fixtures::*;
use crate::sql::key_of;

on_every_store!(
    durable: each_kind_of_damage_is_named_and_can_be_set_aside,
    snapshots_and_requests_are_checked,
    a_session_in_play_that_is_set_aside_leaves_the_running_engine,
    a_store_of_release_1_has_no_damage_and_is_not_changed,
);

/// Each change to an ended session, and what the check says of it.
const DAMAGE: [(&str, &str); 19] = [
    ("UPDATE commits SET data = substr(data, 2) WHERE session = KEY AND version = 4", "event 3"),
    ("DELETE FROM commits WHERE session = KEY AND version = 4", "its log"),
    ("UPDATE heads SET last_commit = last_commit + 99999 WHERE session = KEY", "does not lead"),
    ("UPDATE heads SET version = version + 1 WHERE session = KEY", "its head"),
    ("UPDATE heads SET checksum = NULL WHERE session = KEY", "its head"),
    ("UPDATE heads SET time = time + 1 WHERE session = KEY", "heads.time"),
    ("UPDATE heads SET to_move = 2 WHERE session = KEY", "heads.to_move"),
    ("DELETE FROM heads WHERE session = KEY", "its head is missing"),
    ("UPDATE sessions SET summary = substr(summary, 2) WHERE key = KEY", "its summary"),
    ("UPDATE sessions SET tenant = 'other' WHERE key = KEY", "sessions.tenant"),
    ("UPDATE sessions SET game = 'other' WHERE key = KEY", "sessions.game"),
    ("UPDATE sessions SET rules_version = 9 WHERE key = KEY", "sessions.rules_version"),
    ("UPDATE sessions SET status = 2 WHERE key = KEY", "sessions.status"),
    ("UPDATE sessions SET public = NOT public WHERE key = KEY", "sessions.public"),
    ("UPDATE sessions SET request = NULL WHERE key = KEY", "sessions.request"),
    ("UPDATE sessions SET ended_at = ended_at - 1 WHERE key = KEY", "sessions.ended_at"),
    ("UPDATE sessions SET purge_at = 5000000000000 WHERE key = KEY", "sessions.purge_at"),
    ("UPDATE sessions SET set_back = 1 WHERE key = KEY", "its log"),
    ("DELETE FROM tags WHERE session = KEY", "index of tags"),
];

async fn each_kind_of_damage_is_named_and_can_be_set_aside(store: TestStore) {
    let mut engine = store.launch().start();
    let client = engine.client();
    let mut cases = Vec::new();
    for (sql, says) in DAMAGE {
        cases.push((finished_session(&client).await, sql, says));
    }
    let late = "UPDATE heads SET due = due + 4000000000000 WHERE session = KEY";
    cases.push((client.start(NOUGHTS).await, late, "heads.due"));
    let (deleted, rowless) = (finished_session(&client).await, finished_session(&client).await);
    client.call(deleted.delete()).await.unwrap();
    let spoil = "UPDATE sessions SET summary = substr(summary, 2) WHERE key = KEY";
    cases.push((deleted, spoil, "its tombstone"));
    let whole = finished_session(&client).await;
    assert_says(&store.command("check", &[]).unwrap(), "Checked 23 sessions, and found no damage");

    for (table, sql, _) in &cases {
        store.run_sql(&sql.replace("KEY", &key_of(&table.id))).await;
    }
    store.run_sql(&format!("DELETE FROM sessions WHERE id = '{}'", rowless.id)).await;
    let report = store.command("check", &[]).unwrap_err();
    for (table, sql, says) in &cases {
        let line = report.lines().find(|line| line.starts_with(&table.id));
        assert_says(line.unwrap_or_else(|| panic!("missed {sql}:\n{report}")), says);
    }
    assert_says(&report, "its row in the table sessions is missing");
    assert_says(&report, "found damage in 22 of 23 sessions");

    assert_says(&store.command("set-aside", &[&whole.id]).unwrap_err(), "no damage found");
    let first = &cases[0].0;
    let commits = format!("SELECT count(*) FROM commits WHERE session = {}", key_of(&first.id));
    let count = store.number(&commits).await;
    assert_says(&store.command("set-aside", &[&first.id]).unwrap(), "Moved 1 session");
    assert_says(&store.command("set-aside", &["--all-damaged"]).unwrap(), "Moved 21 sessions");
    store.command("check", &[]).unwrap();
    assert_eq!(store.number(&commits).await, 1, "only the marker is left");
    for table in [first, &cases[2].0] {
        assert_eq!(store.number(&kept_rows(table, "commits")).await, count);
        assert_eq!(store.number(&kept_rows(table, "sessions")).await, 1);
    }
    for _before_and_after_a_restart in 0..2 {
        let client = engine.client();
        assert_eq!(listed(&client).await, [&*whole.id]);
        let read = client.call(first.get(&first.owner)).await;
        assert_refused(read, Code::NotFound, "SESSION_NOT_FOUND");
        engine.restart();
    }
    store.command("delete", &[&first.id, "--yes"]).unwrap();
    assert_eq!(store.number(&kept_rows(first, "commits")).await, 0);
}

fn kept_rows(table: &Table, source: &str) -> String {
    format!("SELECT count(*) FROM set_aside WHERE id = '{}' AND source = '{source}'", table.id)
}

async fn snapshots_and_requests_are_checked(store: TestStore) {
    const GAMES: u32 = 150;
    let client = store.serve().await;
    let r#match = Some(pb::MatchFormat { format: Some(Format::Games(GAMES)) });
    let table = client.create(pb::CreateSessionRequest { r#match, ..new_session(NOUGHTS) }).await;
    let mut session = table.created.clone();
    for text in QUICK_WIN.repeat(GAMES as usize) {
        let request = table.submit(to_move(&session), text);
        let request = pb::SubmitMoveRequest { request_id: unique_id(), ..request };
        session = client.submit(request).await.unwrap();
    }
    client.call(import_of(&client, &table).await).await.unwrap();
    store.command("check", &[]).unwrap();

    let damage = [
        ("UPDATE requests SET version = version + STEP WHERE version < 9", "index of requests"),
        ("UPDATE requests SET session = -session WHERE version < 9", "index of requests"),
        ("UPDATE snapshots SET last_commit = last_commit + STEP", "its snapshot"),
        ("UPDATE snapshots SET version = version + STEP", "its snapshot"),
    ];
    for (sql, says) in damage {
        store.run_sql(&sql.replace("STEP", "1")).await;
        assert_says(&store.command("check", &[]).unwrap_err(), says);
        store.run_sql(&sql.replace("STEP", "-1")).await;
    }
    assert_says(&store.command("delete", &["--anonymous", "--yes"]).unwrap(), "Deleted 2");
    assert_eq!(store.number("SELECT count(*) FROM snapshots").await, 0);
}

async fn a_session_in_play_that_is_set_aside_leaves_the_running_engine(store: TestStore) {
    let client = store.serve().await;
    let table = client.start(NOUGHTS).await;
    let request = table.watch(&table.owner, None);
    let mut watch = client.sessions().watch_session(request).await.unwrap().into_inner();
    store.command("set-aside", &[&table.id, "--force"]).unwrap();
    while in_time("the watch to end", watch.message()).await.is_ok_and(|it| it.is_some()) {}
    let read = client.call(table.get(&table.owner)).await;
    assert_refused(read, Code::NotFound, "SESSION_NOT_FOUND");
}

async fn a_store_of_release_1_has_no_damage_and_is_not_changed(store: TestStore) {
    const FIXTURES: &str = "tests/releases/fixtures/release-1";
    if store.setting.starts_with("sqlite:") {
        let released = fs::read(format!("{FIXTURES}/sqlite/store.sqlite")).unwrap();
        fs::write(store.sqlite_file(), &released).unwrap();
        store.command("check", &[]).unwrap();
        assert!(fs::read(store.sqlite_file()).unwrap() == released);
        assert_eq!(fs::read_dir(store.sqlite_file().parent().unwrap()).unwrap().count(), 1);
    } else {
        let (_, schema) = store.setting.rsplit_once('=').unwrap();
        let dump = fs::read_to_string(format!("{FIXTURES}/postgres/dump.sql")).unwrap();
        store.run_sql(&dump.replace("released_store", schema)).await;
        store.command("check", &[]).unwrap();
        assert_eq!(store.number("SELECT format::int8 FROM store").await, 1);
    }
    let migrated = store.open().await;
    store.command("check", &[]).unwrap();
    assert!(migrated.stored_bytes("").await.unwrap() > 0);
    store.command("delete", &["--anonymous", "--in-play", "--yes"]).unwrap();
    assert_eq!(migrated.stored_bytes("").await.unwrap(), 0);
    store.command("check", &[]).unwrap();
}
