//! Fills an empty store from a SQLite one, in a single transaction.

use std::pin::pin;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use tokio_postgres::Client;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::{ToSql, Type};

use super::connector::Connector;
use super::schema::{self, Lock};
use super::{Address, upgrade};
use crate::StoreError;
use crate::transfer::Progress;

/// Each table, and the query that gives its columns in order. A commit's number becomes its
/// stamp, which is below those of all later commits.
const TABLES: [(&str, &str); 12] = [
    ("sessions", "SELECT * FROM sessions"),
    (
        "heads",
        "SELECT session, version, to_move, time, due, last_commit, tenant, checksum, heads.bytes,
                turn_version, deadline, to_answer, revision
         FROM heads CROSS JOIN sessions ON key = session",
    ),
    (
        "commits",
        "SELECT number, session, version, previous, tenant, data
         FROM commits CROSS JOIN sessions ON key = session",
    ),
    ("tags", "SELECT * FROM tags"),
    ("snapshots", "SELECT * FROM snapshots"),
    ("requests", "SELECT * FROM requests"),
    ("pool_tables", "SELECT * FROM pool_tables"),
    ("finds", "SELECT * FROM finds"),
    ("heartbeats", "SELECT * FROM heartbeats"),
    ("outages", "SELECT * FROM outages"),
    (
        "sweeps",
        "SELECT tenant, session, position, keep_as FROM sweeps JOIN sessions ON key = session",
    ),
    ("set_aside", "SELECT * FROM set_aside"),
];

/// The tables whose numbers are never used twice.
const SEQUENCES: [(&str, &str); 2] =
    [("sessions", "sessions_key_seq"), ("outages", "outages_number_seq")];

pub(crate) async fn from_sqlite(
    source: &Connection,
    target: &Address,
    progress: Progress<'_>,
) -> Result<()> {
    let connection = Connector::new(target)?.open_first().await?;
    let client = &connection.client;
    schema::begin(client, &target.schema).await?;
    client.batch_execute("SET LOCAL idle_in_transaction_session_timeout = '10min'").await?;
    let in_use = Lock::InUse.key(&target.schema);
    let sql = "SELECT pg_try_advisory_xact_lock($1), NOT EXISTS (SELECT FROM sessions)";
    let checks = client.query_one(sql, &[&in_use]).await?;
    ensure!(checks.try_get::<_, bool>(1)?, "the target already holds sessions");
    ensure!(checks.try_get::<_, bool>(0)?, "an engine is using the target");
    client.batch_execute("DELETE FROM heartbeats; DELETE FROM outages").await?;
    // The source may hold what release 1 cannot read.
    client.batch_execute(upgrade::FINISH).await?;

    let (mut done, mut total) = (0, 0);
    for (table, _) in TABLES {
        let count = format!("SELECT count(*) FROM {table}");
        total += source.query_row(&count, [], |row| row.get(0).map(i64::unsigned_abs))?;
    }
    for (table, query) in TABLES {
        let count_row = || {
            done += 1;
            progress(done, total);
        };
        copy_table(source, query, client, table, count_row).await?;
    }
    for (table, sequence) in SEQUENCES {
        let last = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?";
        let last: i64 = source.query_row(last, [table], |row| row.get(0))?;
        client.batch_execute(&format!("ALTER SEQUENCE {sequence} RESTART {}", last + 1)).await?;
    }
    let set_back: i64 = source.query_row("SELECT set_back FROM store", [], |row| row.get(0))?;
    client.execute("UPDATE store SET set_back = $1", &[&set_back]).await?;
    Ok(client.batch_execute("ANALYZE sessions, heads, commits, tags; COMMIT").await?)
}

async fn copy_table(
    source: &Connection,
    query: &str,
    client: &Client,
    table: &str,
    mut count_row: impl FnMut(),
) -> Result<()> {
    let shape = client.prepare(&format!("SELECT * FROM {table}")).await?;
    let types: Vec<Type> = shape.columns().iter().map(|column| column.type_().clone()).collect();
    let mut statement = source.prepare(query)?;
    ensure!(statement.column_count() == types.len(), "the target has a newer format");
    let sink = client.copy_in(&format!("COPY {table} FROM STDIN BINARY")).await?;
    let mut writer = pin!(BinaryCopyInWriter::new(sink, &types));
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let values = types.iter().enumerate().map(|(index, kind)| value(row, index, kind));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        writer.as_mut().write_raw(values).await.map_err(StoreError::from)?;
        count_row();
    }
    writer.finish().await.map_err(StoreError::from)?;
    Ok(())
}

fn value(
    row: &rusqlite::Row,
    index: usize,
    kind: &Type,
) -> rusqlite::Result<Box<dyn ToSql + Sync>> {
    Ok(match *kind {
        Type::BOOL => Box::new(row.get::<_, bool>(index)?),
        Type::TEXT => Box::new(row.get::<_, Option<String>>(index)?),
        Type::BYTEA => Box::new(row.get::<_, Option<Vec<u8>>>(index)?),
        _ => Box::new(row.get::<_, Option<i64>>(index)?),
    })
}
