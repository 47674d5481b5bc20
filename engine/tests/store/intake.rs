//! SQLite's write-ahead log, and its intake: the table of writes that are durable but not yet
//! "filed" into the main tables.

use std::fs;
use std::sync::Arc;

use parlor_core::rules::Seats;
use rusqlite::Connection;

use crate::fixtures::*;

on_every_store!(durable: unfiled_writes_are_in_a_backup_and_in_a_copy);

const TAG: Hash = [7; 16];

fn unfiled_rows(test_store: &TestStore) -> i64 {
    let file = Connection::open(test_store.sqlite_file()).unwrap();
    file.query_row("SELECT count(*) FROM intake", [], |row| row.get(0)).unwrap()
}

/// Writes two sessions. "old" is filed, and then gets two unfiled commits. "new" is created and
/// finished without being filed.
async fn write_sample_sessions(store: &Arc<dyn Store>) -> [SessionKey; 2] {
    let old = store.must_create(NewSession { due: Some(Timestamp(50)), ..session("old") }).await;
    store.present_cursor().await.unwrap();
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
    let log = |key, versions: &[u64]| ReadOutcome::Log {
        key,
        commits: versions.iter().map(|&version| commit(version)).collect(),
    };
    assert_eq!(store.read("old").await.unwrap(), log(old, &[1, 2, 4]));
    assert_eq!(store.read("new").await.unwrap(), log(new, &[1, 3]));
    assert_eq!(store.created_by([1; 16]).await.unwrap().unwrap(), "new");
    assert_eq!(store.due(Timestamp(40), &[rules("chess", 1)], 9).await.unwrap(), ["old"]);
    assert_eq!(store.ended_before(Timestamp(4), 9).await.unwrap(), ["new"]);
    let (tags, status) = (vec![TagFilter { hash: TAG, to_move: false }], Some(Status::Finished));
    let query = Query { tenant: TENANT.into(), tags, status, limit: 9, ..Query::default() };
    assert_eq!(store.list(query).await.unwrap().iter().map(id_of).collect::<Vec<_>>(), ["new"]);
    assert_eq!(read_feed(store, &mut Cursor::default()).await, ["new@3", "old@4"]);
}

async fn unfiled_writes_are_in_a_backup_and_in_a_copy(target: TestStore) {
    let (live, backup) = (TestStore::sqlite(), TestStore::sqlite());
    let store = live.open().await;
    let keys = write_sample_sessions(&store).await;
    let [from, through, to] = [&live, &backup, &target].map(|it| it.setting.parse().unwrap());
    transfer::back_up(&from, &backup.sqlite_file(), &|_, _| {}).unwrap();
    assert_eq!(unfiled_rows(&backup), 4);
    transfer::copy(&through, &to, &|_, _| {}).await.unwrap();
    assert_has_sample_sessions(&target.open().await, keys).await;
    assert_has_sample_sessions(&store, keys).await;
}

#[tokio::test]
async fn the_next_engine_judges_writes_by_what_was_left_unfiled() {
    let (live, left) = (TestStore::sqlite(), TestStore::sqlite());
    let store = live.open().await;
    let keys @ [old, new] = write_sample_sessions(&store).await;
    transfer::back_up(&live.setting.parse().unwrap(), &left.sqlite_file(), &|_, _| {}).unwrap();

    let store = left.open().await;
    assert_eq!(store.append(next_commit(old, 1, 2)).await.unwrap(), WriteOutcome::Conflict);
    assert_eq!(store.create(session("new")).await.unwrap(), None);
    let retry = NewSession { request: Some([1; 16]), ..session("again") };
    assert_eq!(store.create(retry).await.unwrap(), None);
    assert_eq!(unfiled_rows(&left), 4);
    assert_has_sample_sessions(&store, keys).await;
    assert!(store.must_create(session("third")).await > new);
    store.close().await;
    assert_eq!(unfiled_rows(&left), 0);
}

#[tokio::test]
async fn rows_of_the_first_format_are_read() {
    /// What `write_sample_sessions` leaves unfiled.
    const WRITES: &str = "\
        81A643726561746592029BA36E6577A461636D65C41001010101010101010101010101010101A5636865737301\
        C29192C410070707070707070707070707070707070292A6416374697665C4036E657793010101C0C408000000\
        000000000181A6417070656E6496010193020102C028C408000000000000000281A6417070656E649602019303\
        010392A846696E6973686564C4036E6577C0C408000000000000000381A6417070656E6496010293040104C03C\
        C4080000000000000004";
    let test_store = TestStore::sqlite();
    let store = test_store.open().await;
    store.must_create(NewSession { due: Some(Timestamp(50)), ..session("old") }).await;
    store.close().await;
    let row = format!("INSERT INTO intake VALUES (1, ',1,2,', x'{WRITES}')");
    Connection::open(test_store.sqlite_file()).unwrap().execute_batch(&row).unwrap();
    assert_has_sample_sessions(&test_store.open().await, [SessionKey(1), SessionKey(2)]).await;
    let statuses = [Status::Waiting, Status::Aborted];
    assert_eq!(rmp_serde::to_vec(&statuses).unwrap(), b"\x92\xa7Waiting\xa7Aborted");
}

#[tokio::test]
async fn a_read_of_a_filed_session_does_not_wait_for_the_writer() {
    let test_store = TestStore::sqlite();
    let store = test_store.open().await;
    let key = store.must_create(session("quiet")).await;
    write_sample_sessions(&store).await;
    let _commit_lock = test_store.hold_commits();
    assert_eq!(
        store.read("quiet").await.unwrap(),
        ReadOutcome::Log { key, commits: vec![commit(1)] }
    );
}

#[tokio::test]
async fn while_filing_fails_reads_miss_nothing_and_their_cursors_stay_good() {
    let test_store = TestStore::sqlite();
    let store = test_store.open().await;
    let keys @ [old, _] = write_sample_sessions(&store).await;
    test_store.break_filing();

    assert_has_sample_sessions(&store, keys).await;
    let mut cursor = store.present_cursor().await.unwrap();
    store.must_append(next_commit(old, 4, 5)).await;
    assert_eq!(unfiled_rows(&test_store), 5);
    Connection::open(test_store.sqlite_file())
        .unwrap()
        .execute_batch("DROP TRIGGER break_filing")
        .unwrap();
    assert_eq!(read_feed(&store, &mut cursor).await, ["old@5"]);
    assert_eq!(unfiled_rows(&test_store), 0);
}

#[tokio::test]
async fn a_writer_that_is_never_read_files_and_checkpoints_by_itself() {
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
    assert!(unfiled_rows(&test_store) <= 40);
}
