//! Pools on SQLite.

use async_trait::async_trait;
use rusqlite::{Connection, OptionalExtension};

use super::reads::column;
use super::{SqliteStore, writes};
use crate::pools::opened_at;
use crate::{Append, Hash, NewSession, Pools, Result, SessionKey, TableSearch, WriteOutcome};

#[async_trait]
impl Pools for SqliteStore {
    async fn oldest_table(&self, search: TableSearch) -> Result<Option<(SessionKey, String)>> {
        self.readers.read(move |db| oldest_table(db, &search)).await
    }

    async fn open_table(&self, search: TableSearch, new: NewSession) -> Result<Option<SessionKey>> {
        let open = move |db: &Connection| {
            let earlier = new.request.map(|request| found_by(db, request)).transpose()?.flatten();
            if earlier.is_some() || oldest_table(db, &search)?.is_some() {
                return Ok(None);
            }
            let Some(key) = writes::create(db, &new)? else { return Ok(None) };
            let row = (key, search.pool, opened_at(&new).0);
            db.prepare_cached("INSERT INTO pool_tables VALUES (?, ?, ?)")?.execute(row)?;
            new.request.map(|request| remember_find(db, request, key)).transpose()?;
            Ok(Some(key))
        };
        self.writer.write(open).await
    }

    async fn take_seat(&self, append: Append, request: Hash) -> Result<WriteOutcome> {
        let join = move |db: &Connection| {
            if found_by(db, request)?.is_some()
                || writes::append(db, &append)? == WriteOutcome::Conflict
            {
                return Ok(WriteOutcome::Conflict);
            }
            remember_find(db, request, append.key).map(|()| WriteOutcome::Stored)
        };
        self.writer.write(join).await
    }

    async fn found_by(&self, request: Hash) -> Result<Option<String>> {
        self.readers.read(move |db| found_by(db, request)).await
    }
}

fn oldest_table(
    db: &Connection,
    search: &TableSearch,
) -> rusqlite::Result<Option<(SessionKey, String)>> {
    let sql = "SELECT session FROM pool_tables WHERE pool = ? AND opened_at > ?";
    let new: Vec<i64> = column(db, sql, (search.pool, search.opened_after.0))?;
    let mut keys: Vec<_> = new.into_iter().map(SessionKey).collect();
    keys.extend(&search.watched_here);
    keys.sort();
    let mut id_if_open = db.prepare_cached(
        "SELECT id FROM pool_tables CROSS JOIN sessions ON key = session
         WHERE session = ?1 AND pool = ?2
           AND NOT EXISTS (SELECT 1 FROM tags WHERE hash = ?3 AND session = ?1 AND seats <> 0)",
    )?;
    for key in keys.into_iter().filter(|key| !search.skipped.contains(key)) {
        let id = id_if_open.query_row((key, search.pool, search.player), |row| row.get(0));
        if let Some(id) = id.optional()? {
            return Ok(Some((key, id)));
        }
    }
    Ok(None)
}

fn found_by(db: &Connection, request: Hash) -> rusqlite::Result<Option<String>> {
    let sql = "SELECT id FROM finds CROSS JOIN sessions ON key = session WHERE finds.request = ?";
    Ok(column(db, sql, [request])?.pop())
}

fn remember_find(db: &Connection, request: Hash, key: SessionKey) -> rusqlite::Result<()> {
    db.prepare_cached("REPLACE INTO finds VALUES (?, ?)")?.execute((request, key)).map(drop)
}
