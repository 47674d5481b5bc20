//! The SQLite queries that `list_query` uses to list sessions.

use std::cmp::Reverse;

use async_trait::async_trait;
use rusqlite::{Connection, OptionalExtension};

use super::SqliteStore;
use super::damage::UnlessDamaged;
use super::reads::{column, listed};
use crate::list_query::{IndexPrefix, Indexes, KeyRange};
use crate::{Hash, Query, Result, SessionRow, to_i64};

#[async_trait]
impl Indexes for SqliteStore {
    async fn keys_with_prefixes(
        &self,
        tenant: &str,
        prefixes: &[IndexPrefix],
        range: KeyRange,
    ) -> Result<Vec<i64>> {
        let sql = "SELECT key FROM sessions INDEXED BY sessions_by_kind
                   WHERE tenant = ? AND status = ? AND public = ? AND game = ? AND key < ?
                     AND purge_at IS NULL ORDER BY key DESC LIMIT ?";
        let (tenant, prefixes) = (tenant.to_owned(), prefixes.to_vec());
        let read = move |db: &Connection| {
            let (mut keys, count) = (Vec::new(), to_i64(range.count));
            for IndexPrefix { status, public, game } in prefixes {
                let prefix = (&tenant, status as u8, public, game, range.before, count);
                match column::<i64>(db, sql, prefix).unless_damaged()? {
                    Some(found) => keys.extend(found),
                    None => return all_keys(db, range),
                }
            }
            keys.sort_by_key(|&key| Reverse(key));
            keys.truncate(range.count);
            Ok(keys)
        };
        self.readers.read(read).await
    }

    async fn keys_tagged(&self, tag: Hash, range: KeyRange) -> Result<Vec<i64>> {
        let sql =
            "SELECT session FROM tags WHERE hash = ? AND session < ? ORDER BY session DESC LIMIT ?";
        let read = move |db: &Connection| {
            let keys =
                column(db, sql, (tag, range.before, to_i64(range.count))).unless_damaged()?;
            keys.map_or_else(|| all_keys(db, range), Ok)
        };
        self.readers.read(read).await
    }

    async fn matching(&self, query: &Query, keys: Vec<i64>) -> Result<Vec<SessionRow>> {
        let query = query.clone();
        let read = move |db: &Connection| {
            let found = keys.iter().filter_map(|&key| {
                check(db, &query, key).unless_damaged().map(Option::flatten).transpose()
            });
            let mut room = query.clone();
            found.take_while(|row| row.iter().all(|row| room.make_room_for(row))).collect()
        };
        self.readers.read(read).await
    }
}

/// Stands in for a damaged index. This is slow, but every session is checked against the filters.
fn all_keys(db: &Connection, range: KeyRange) -> rusqlite::Result<Vec<i64>> {
    let sql = "SELECT seq FROM sqlite_sequence WHERE name = 'sessions'";
    let last = column(db, sql, [])?.pop().unwrap_or(0).min(range.before.saturating_sub(1));
    Ok((1..=last).rev().take(range.count).collect())
}

fn check(db: &Connection, query: &Query, key: i64) -> rusqlite::Result<Option<SessionRow>> {
    for tag in &query.tags {
        let mut has_tag = db.prepare_cached(
            "SELECT 1 FROM tags WHERE hash = ?1 AND session = ?2
             AND (NOT ?3 OR seats & (SELECT to_move FROM heads WHERE session = ?2))",
        )?;
        // If the tag cannot be read, the session's summary decides.
        if has_tag.exists((tag.hash, key, tag.to_move)).unless_damaged()? == Some(false) {
            return Ok(None);
        }
    }
    let status = query.status.map(|status| status as u8);
    db.prepare_cached(
        "SELECT key, id, version, to_move, time, checksum, summary
         FROM sessions CROSS JOIN heads ON session = key
         WHERE key = ? AND purge_at IS NULL AND tenant = ? AND (public OR NOT ?)
           AND game = coalesce(?, game) AND status = coalesce(?, status)",
    )?
    .query_row((key, &query.tenant, query.public_only, &query.game, status), listed)
    .optional()
}
