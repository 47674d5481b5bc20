//! Damage that SQLite itself meets: corrupt pages, and values of the wrong type.

use std::fs::OpenOptions;
use std::os::unix::fs::FileExt;

use futures_util::future::join_all;
use rusqlite::Connection;
use tonic::Code;

use crate::commands::*;
use crate::fixtures::*;
use crate::sql::key_of;

const SESSIONS: usize = 1500;

/// Overwrites a leaf in the middle of a table or an index.
fn spoil_a_page(store: &TestStore, name: &str) {
    let db = Connection::open(store.sqlite_file()).unwrap();
    let sql = "SELECT pgoffset FROM dbstat WHERE name = ? AND pagetype = 'leaf' ORDER BY path";
    let leaves: Vec<i64> =
        db.prepare(sql).unwrap().query_map([name], |it| it.get(0)).unwrap().flatten().collect();
    drop(db);
    assert!(leaves.len() > 2, "{name} has {} leaves", leaves.len());
    let file = OpenOptions::new().write(true).open(store.sqlite_file()).unwrap();
    file.write_all_at(&[0xAA; 8192], leaves[leaves.len() / 2] as u64).unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_corrupt_page_fails_no_list_feed_or_timer_and_no_other_sessions_write() {
    let (original, tag) = (TestStore::sqlite(), [7; 16]);
    let store = original.open().await;
    let create = |number| {
        let tags = vec![Tag { hash: tag, seats: parlor_core::rules::Seats(1) }];
        let due = Some(Timestamp(1 << 40));
        store.must_create(NewSession { due, tags, ..session(&format!("{number:020}")) })
    };
    let keys = join_all((0..SESSIONS).map(create)).await;
    store.close().await;

    let tables = ["commits", "heads", "sessions"];
    let indexes = ["heads_by_due", "sessions_by_kind", "sessions_by_rules", "tags"];
    for name in tables.into_iter().chain(indexes) {
        let test_store = TestStore::sqlite();
        std::fs::copy(original.sqlite_file(), test_store.sqlite_file()).unwrap();
        spoil_a_page(&test_store, name);
        let store = test_store.open().await;
        let least = if tables.contains(&name) { SESSIONS / 2 } else { SESSIONS };

        for tags in [vec![], vec![TagFilter { hash: tag, seats: SeatFilter::ToMove }]] {
            let (tenant, limit, max_bytes) = (TENANT.into(), SESSIONS, usize::MAX);
            let query = Query { tenant, tags, limit, max_bytes, ..Query::default() };
            assert!(store.list(query).await.unwrap().rows.len() >= least, "{name}");
        }
        let page = store.changes(TENANT, &Cursor::default(), SESSIONS).await.unwrap().unwrap();
        assert!(page.sessions.len() >= least, "{name}");
        let due = store.due(Timestamp(i64::MAX), &[rules("chess", 1)], SESSIONS).await.unwrap();
        assert!(due.len() >= least && due.contains(&format!("{:020}", SESSIONS - 1)), "{name}");
        store.open_sessions(TENANT).await.unwrap();

        let finish = |&key| {
            let listing = Some(listing("ended", Status::Active));
            store.append(Append {
                listing,
                due: Some(Timestamp(1 << 41)),
                ..next_commit(key, 1, 2)
            })
        };
        let (stored, failed): (Vec<_>, Vec<_>) =
            join_all(keys.iter().map(finish)).await.into_iter().partition(|it| it.is_ok());
        assert!(stored.len() >= SESSIONS / 2, "{name}");
        assert!(failed.into_iter().all(|outcome| outcome.unwrap_err().is_damage()), "{name}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sessions_in_a_corrupt_page_are_data_loss_and_can_be_set_aside() {
    let store = TestStore::sqlite();
    let mut engine = store.launch().start();
    let client = engine.client();
    let mut tables = Vec::new();
    for _ in 0..30 {
        tables.push(finished_session(&client).await);
    }
    engine.terminate();
    spoil_a_page(&store, "commits");

    let report = store.command("check", &[]).unwrap_err();
    assert_says(&report, "store: SQLite's check");
    let (damaged, whole): (Vec<_>, Vec<_>) = tables.iter().partition(|it| report.contains(&it.id));
    assert!(damaged.len() > 1 && !whole.is_empty(), "{report}");
    engine.restart();
    let client = engine.client();
    for table in &damaged {
        assert_refused(client.call(table.get(&table.owner)).await, Code::DataLoss, "DATA_LOSS");
    }
    for table in &whole {
        client.get(table, &table.owner).await;
    }
    client.call(damaged[0].delete()).await.unwrap();
    store.command("set-aside", &["--all-damaged"]).unwrap();
    assert_eq!(listed(&client).await.len(), whole.len());
    assert_says(&store.command("check", &[]).unwrap_err(), "although its 30 sessions can be read");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_value_of_the_wrong_type_affects_only_its_session() {
    let store = TestStore::sqlite();
    let mut engine = store.launch().start();
    let client = engine.client();
    let damage = [
        "UPDATE heads SET time = 'late' WHERE session = KEY",
        "UPDATE heads SET version = x'01' WHERE session = KEY",
        "UPDATE heads SET last_commit = 0.5 WHERE session = KEY",
        "UPDATE commits SET data = 7 WHERE session = KEY",
        "UPDATE sessions SET set_back = 'none' WHERE key = KEY",
        "UPDATE sessions SET id = CAST(x'ff' AS TEXT) || substr(id, 2) WHERE key = KEY",
    ];
    let tables = join_all(damage.map(|_| client.create(labelled_session()))).await;
    let whole = client.create(labelled_session()).await;
    engine.terminate();
    let lax = "UPDATE sqlite_schema SET sql = replace(sql, ') STRICT', ') ') WHERE name IN
               ('heads', 'commits', 'sessions')";
    store.run_sql(&format!("PRAGMA writable_schema = ON; {lax}")).await;
    for (sql, table) in damage.iter().zip(&tables) {
        store.run_sql(&sql.replace("KEY", &key_of(&table.id))).await;
    }
    store.run_sql("UPDATE heads SET due = 0").await;

    engine.restart();
    let client = engine.client();
    for table in &tables[..5] {
        assert_refused(client.call(table.get(&table.owner)).await, Code::DataLoss, "DATA_LOSS");
    }
    assert!(listed(&client).await.contains(&whole.id));
    let due = format!("SELECT due FROM heads WHERE session = {}", key_of(&whole.id));
    eventually("the timer has run", async || store.number(&due).await > 0).await;
    assert_says(&store.command("check", &[]).unwrap_err(), "found damage in 6 of 7 sessions");
    assert_says(&store.command("set-aside", &["--all-damaged"]).unwrap(), "Moved 6 sessions");
    store.command("check", &[]).unwrap();
}
