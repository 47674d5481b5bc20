//! What is particular to SQLite: its write-ahead log, and its migrations.

use std::fs;
use std::sync::Arc;

use parlor_core::rules::Seats;
use rusqlite::Connection;

use crate::fixtures::*;

on_every_store!(durable: the_writes_of_a_running_engine_are_in_a_backup_and_in_a_copy);
on_every_store!(durable: a_copy_has_the_intake_of_its_source_and_leaves_that_in_the_first_format);

const TAG: Hash = [7; 16];

/// Writes two sessions: "old", which gets two more commits, and "new", which finishes.
async fn write_sample_sessions(store: &Arc<dyn Store>) -> [SessionKey; 2] {
    let old = store.must_create(NewSession { due: Some(Timestamp(50)), ..session("old") }).await;
    let tags = vec![Tag { hash: TAG, seats: Seats(2) }];
    let new =
        store.must_create(NewSession { request: Some([1; 16]), tags, ..session("new") }).await;
    store.must_append(Append { due: Some(Timestamp(40)), ..next_commit(old, 1, 2) }).await;
    store
        .must_append(Append {
            listing: Some(listing("new", Status::Finished)),
            ..next_commit(new, 1, 3)
        })
        .await;
    store.must_append(Append { due: Some(Timestamp(60)), ..next_commit(old, 2, 4) }).await;
    [old, new]
}

async fn assert_has_sample_sessions(store: &Arc<dyn Store>, [old, new]: [SessionKey; 2]) {
    assert_eq!(store.log_of("old").await, (old, [1, 2, 4].map(commit).into()));
    assert_eq!(store.log_of("new").await, (new, [1, 3].map(commit).into()));
    assert_eq!(store.created_by([1; 16]).await.unwrap().unwrap(), "new");
    assert_eq!(store.due(Timestamp(40), &[rules("chess", 1)], 9).await.unwrap(), ["old"]);
    assert_eq!(store.ended_before(Timestamp(4), 9).await.unwrap(), ["new"]);
    let (tags, statuses) =
        (vec![TagFilter { hash: TAG, seats: SeatFilter::Ignored }], vec![Status::Finished]);
    let query = Query {
        tenant: TENANT.into(),
        tags,
        statuses,
        limit: 9,
        max_bytes: 99,
        ..Query::default()
    };
    assert_eq!(
        store.list(query).await.unwrap().rows.iter().map(id_of).collect::<Vec<_>>(),
        ["new"]
    );
    assert_eq!(read_feed(store, &mut Cursor::default()).await, ["new@3", "old@4"]);
}

async fn the_writes_of_a_running_engine_are_in_a_backup_and_in_a_copy(target: TestStore) {
    let (live, backup) = (TestStore::sqlite(), TestStore::sqlite());
    let store = live.open().await;
    let keys = write_sample_sessions(&store).await;
    let [from, through, to] = [&live, &backup, &target].map(|it| it.setting.parse().unwrap());
    transfer::back_up(&from, &backup.sqlite_file(), &|_, _| {}).unwrap();

    transfer::copy(&through, &to, &|_, _| {}).await.unwrap();
    assert_has_sample_sessions(&target.open().await, keys).await;
    assert_has_sample_sessions(&store, keys).await;
}

/// A row of format 1's intake: all that `write_sample_sessions` does after it creates "old".
const INTAKE_ROW: &str = "\
    81A643726561746592029BA36E6577A461636D65C41001010101010101010101010101010101A5636865737301\
    C29192C410070707070707070707070707070707070292A6416374697665C4036E657793010101C0C408000000\
    000000000181A6417070656E6496010193020102C028C408000000000000000281A6417070656E649602019303\
    010392A846696E6973686564C4036E6577C0C408000000000000000381A6417070656E6496010293040104C03C\
    C4080000000000000004";

/// A store of format 1 that holds the session "old", and these rows in its intake.
async fn first_format_with(intake: &[&str]) -> (TestStore, Connection) {
    let test_store = TestStore::sqlite();
    let file = Connection::open(test_store.sqlite_file()).unwrap();
    file.execute_batch(include_str!("../../store/src/sqlite/migrations/1_sessions.sql")).unwrap();
    let old = "PRAGMA user_version = 1; PRAGMA application_id = 0x50524C52;
        INSERT INTO sessions VALUES (1, 'old', 'acme', NULL, 'chess', 1, 0, 2, NULL, x'6F6C64', NULL);
        INSERT INTO commits VALUES (1, 1, 1, NULL, x'0000000000000001');
        INSERT INTO heads VALUES (1, 1, 1, 1, 50, 1)";
    file.execute_batch(old).unwrap();
    file.pragma_update(None, "journal_mode", "WAL").unwrap();
    for row in intake {
        file.execute("INSERT INTO intake VALUES (NULL, ',2,1,2,1,', unhex(?))", [row]).unwrap();
    }
    (test_store, file)
}

fn number(file: &Connection, sql: &str) -> usize {
    file.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap() as usize
}

#[tokio::test]
async fn the_writes_in_a_first_format_intake_are_migrated() {
    let (test_store, file) = first_format_with(&[INTAKE_ROW]).await;
    let store = test_store.open().await;
    assert_has_sample_sessions(&store, [SessionKey(1), SessionKey(2)]).await;
    assert_eq!(store.must_create(session("third")).await, SessionKey(3));
    assert_eq!(number(&file, "SELECT count(*) FROM sqlite_schema WHERE name = 'intake'"), 0);
}

async fn a_copy_has_the_intake_of_its_source_and_leaves_that_in_the_first_format(
    target: TestStore,
) {
    let (source, file) = first_format_with(&[INTAKE_ROW]).await;
    let [from, to] = [&source, &target].map(|it| it.setting.parse().unwrap());
    transfer::copy(&from, &to, &|_, _| {}).await.unwrap();

    assert_has_sample_sessions(&target.open().await, [SessionKey(1), SessionKey(2)]).await;
    assert_eq!(number(&file, "PRAGMA user_version"), 1);
    assert_eq!(number(&file, "SELECT count(*) FROM intake"), 1);
    assert_eq!(number(&file, "SELECT count(*) FROM commits"), 1);
}

#[tokio::test]
async fn the_log_says_that_a_store_was_migrated() {
    let (test_store, _file) = first_format_with(&[]).await;
    let engine = test_store.launch().start();
    assert!(engine.log.wait_for("migrated the store").contains("from format 1 to 2"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_intake_row_affects_only_the_sessions_in_it() {
    let released = fs::read("tests/releases/fixtures/release-1/sqlite/store.sqlite").unwrap();
    let (intact, spoiled) = (TestStore::sqlite(), TestStore::sqlite());
    for store in [&intact, &spoiled] {
        fs::write(store.sqlite_file(), &released).unwrap();
    }
    let file = Connection::open(spoiled.sqlite_file()).unwrap();
    let rows = number(&file, "SELECT count(*) FROM intake");
    drop(intact.open().await);
    let migrated = Connection::open(intact.sqlite_file()).unwrap();
    let mut ids = migrated.prepare("SELECT key, id FROM sessions WHERE purge_at IS NULL").unwrap();
    let ids: Vec<(i64, String)> =
        ids.query_map([], |it| it.try_into()).unwrap().flatten().collect();

    // The first row that creates a session, and the last row.
    let condition = "number IN (SELECT max(number) FROM intake UNION
                                SELECT min(number) FROM intake WHERE instr(writes, x'81A6437265'))";
    assert!(rows > 2);
    let keys = format!("SELECT group_concat(sessions) FROM intake WHERE {condition}");
    let keys: String = file.query_row(&keys, [], |row| row.get(0)).unwrap();
    let spoil = format!("UPDATE intake SET writes = substr(writes, 2) WHERE {condition}");
    assert_eq!(file.execute(&spoil, []).unwrap(), 2);
    drop(file);

    let before = spoiled.command("check", &[]).unwrap_err();
    let engine = spoiled.launch().start();
    let after = spoiled.command("check", &[]).unwrap_err();
    for (key, id) in ids {
        let request = pb::GetSessionRequest { session_id: id.clone(), ..Default::default() };
        let is_lost =
            engine.client().call(request).await.is_err_and(|it| reason(&it) == "DATA_LOSS");
        let is_in_row = keys.contains(&format!(",{key},"));
        assert_eq!([is_lost, before.contains(&id), after.contains(&id)], [is_in_row; 3], "{id}");
    }
    engine.client().start(NOUGHTS).await;
}

#[tokio::test]
async fn a_read_does_not_wait_for_the_writer() {
    let test_store = TestStore::sqlite();
    let store = test_store.open().await;
    let key = store.must_create(session("quiet")).await;
    write_sample_sessions(&store).await;
    let _commit_lock = test_store.hold_commits();
    assert_eq!(store.log_of("quiet").await, (key, vec![commit(1)]));
}

#[tokio::test]
async fn the_write_ahead_log_is_copied_into_the_file_as_it_grows() {
    let test_store = TestStore::sqlite();
    let store = test_store.open().await;
    let key = store.must_create(session("long")).await;
    let size = |path| fs::metadata(path).unwrap().len();
    let mut version = 1;
    while size(test_store.sqlite_file()) < 1 << 20 {
        store
            .must_append(Append {
                commit: vec![0; 16 << 10],
                ..next_commit(key, version, version + 1)
            })
            .await;
        version += 1;
        assert!(size(test_store.sqlite_file().with_extension("db-wal")) < 120 << 20);
    }
}
