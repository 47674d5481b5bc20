//! SQLite's writes that are stored but not yet filed, and its write-ahead log.

use std::fs;
use std::sync::Arc;

use parlor_core::rules::Seats;
use rusqlite::Connection;

use crate::fixtures::*;

on_every_store!(durable: unfiled_writes_are_in_a_backup_and_in_a_copy);

const TAG: Hash = [7; 16];

fn unfiled_rows(place: &TestStore) -> i64 {
    let file = Connection::open(place.sqlite_file()).unwrap();
    file.query_row("SELECT count(*) FROM intake", [], |row| row.get(0)).unwrap()
}

/// One session that is filed and then moves on, and one that is not and ends.
async fn write_some(store: &Arc<dyn Store>) -> [SessionKey; 2] {
    let old = store.add(NewSession { due: Some(Timestamp(50)), ..session("old") }).await;
    store.present_cursor().await.unwrap();
    let tags = vec![Tag { hash: TAG, seats: Seats(2) }];
    let new = store.add(NewSession { request: Some([1; 16]), tags, ..session("new") }).await;
    store.push(Append { due: Some(Timestamp(40)), ..step(old, 1, 2) }).await;
    store.push(Append { listing: Some(listing("new", Status::Finished)), ..step(new, 1, 3) }).await;
    store.push(Append { due: Some(Timestamp(60)), ..step(old, 2, 4) }).await;
    [old, new]
}

async fn assert_has_them(store: &Arc<dyn Store>, [old, new]: [SessionKey; 2]) {
    let log = |key, versions: &[u64]| Stored::Log {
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
    assert_eq!(follow(store, &mut Cursor::default()).await, ["new@3", "old@4"]);
}

async fn unfiled_writes_are_in_a_backup_and_in_a_copy(target: TestStore) {
    let (live, backup) = (TestStore::sqlite(), TestStore::sqlite());
    let store = live.open().await;
    let keys = write_some(&store).await;
    let [from, through, to] = [&live, &backup, &target].map(|it| it.setting.parse().unwrap());
    transfer::back_up(&from, &backup.sqlite_file(), &|_, _| {}).unwrap();
    assert_eq!(unfiled_rows(&backup), 4);
    transfer::copy(&through, &to, &|_, _| {}).await.unwrap();
    assert_has_them(&target.open().await, keys).await;
    assert_has_them(&store, keys).await;
}

#[tokio::test]
async fn the_next_engine_judges_writes_by_what_was_left_unfiled() {
    let (live, left) = (TestStore::sqlite(), TestStore::sqlite());
    let store = live.open().await;
    let keys @ [old, new] = write_some(&store).await;
    transfer::back_up(&live.setting.parse().unwrap(), &left.sqlite_file(), &|_, _| {}).unwrap();

    let store = left.open().await;
    assert_eq!(store.append(step(old, 1, 2)).await.unwrap(), Written::Conflict);
    assert_eq!(store.create(session("new")).await.unwrap(), None);
    let retry = NewSession { request: Some([1; 16]), ..session("again") };
    assert_eq!(store.create(retry).await.unwrap(), None);
    assert_eq!(unfiled_rows(&left), 4);
    assert_has_them(&store, keys).await;
    assert!(store.add(session("third")).await > new);
    store.close().await;
    assert_eq!(unfiled_rows(&left), 0);
}

#[tokio::test]
async fn rows_of_the_first_format_are_read() {
    /// What `write_some` leaves unfiled.
    const WRITES: &str = "\
        81A643726561746592029BA36E6577A461636D65C41001010101010101010101010101010101A5636865737301\
        C29192C410070707070707070707070707070707070292A6416374697665C4036E657793010101C0C408000000\
        000000000181A6417070656E6496010193020102C028C408000000000000000281A6417070656E649602019303\
        010392A846696E6973686564C4036E6577C0C408000000000000000381A6417070656E6496010293040104C03C\
        C4080000000000000004";
    let place = TestStore::sqlite();
    let store = place.open().await;
    store.add(NewSession { due: Some(Timestamp(50)), ..session("old") }).await;
    store.close().await;
    let row = format!("INSERT INTO intake VALUES (1, ',1,2,', x'{WRITES}')");
    Connection::open(place.sqlite_file()).unwrap().execute_batch(&row).unwrap();
    assert_has_them(&place.open().await, [SessionKey(1), SessionKey(2)]).await;
    let statuses = [Status::Waiting, Status::Aborted];
    assert_eq!(rmp_serde::to_vec(&statuses).unwrap(), b"\x92\xa7Waiting\xa7Aborted");
}

#[tokio::test]
async fn a_read_of_a_filed_session_does_not_wait_for_the_writer() {
    let place = TestStore::sqlite();
    let store = place.open().await;
    let key = store.add(session("quiet")).await;
    write_some(&store).await;
    let _held = place.hold_commits();
    assert_eq!(store.read("quiet").await.unwrap(), Stored::Log { key, commits: vec![commit(1)] });
}

#[tokio::test]
async fn while_filing_fails_reads_miss_nothing_and_their_cursors_stay_good() {
    let place = TestStore::sqlite();
    let store = place.open().await;
    let keys @ [old, _] = write_some(&store).await;
    place.spoil_filing();

    assert_has_them(&store, keys).await;
    let mut cursor = store.present_cursor().await.unwrap();
    store.push(step(old, 4, 5)).await;
    assert_eq!(unfiled_rows(&place), 5);
    Connection::open(place.sqlite_file()).unwrap().execute_batch("DROP TRIGGER spoiler").unwrap();
    assert_eq!(follow(&store, &mut cursor).await, ["old@5"]);
    assert_eq!(unfiled_rows(&place), 0);
}

#[tokio::test]
async fn a_writer_that_is_never_read_files_and_checkpoints_by_itself() {
    let place = TestStore::sqlite();
    let store = place.open().await;
    let key = store.add(session("long")).await;
    let size = |path| fs::metadata(path).unwrap().len();
    let mut version = 1;
    while size(place.sqlite_file()) < 1 << 20 {
        store.push(Append { commit: vec![0; 16 << 10], ..step(key, version, version + 1) }).await;
        version += 1;
        assert!(size(place.sqlite_file().with_extension("db-wal")) < 120 << 20);
    }
    assert!(unfiled_rows(&place) <= 40);
}
