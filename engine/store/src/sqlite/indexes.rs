//! What `search` needs to list sessions.

use std::cmp::Reverse;

use async_trait::async_trait;
use rusqlite::{Connection, OptionalExtension};

use super::SqliteStore;
use super::reads::{column, listed};
use crate::search::{Block, Indexes, Kind};
use crate::{Hash, Listed, Query, Result, signed};

#[async_trait]
impl Indexes for SqliteStore {
    async fn keys_of(&self, tenant: &str, kinds: &[Kind], block: Block) -> Result<Vec<i64>> {
        let sql = "SELECT key FROM sessions INDEXED BY sessions_by_kind
                   WHERE tenant = ? AND status = ? AND public = ? AND game = ? AND key < ?
                     AND purge_at IS NULL ORDER BY key DESC LIMIT ?";
        let (tenant, kinds) = (tenant.to_owned(), kinds.to_vec());
        let read = move |db: &Connection| {
            let (mut keys, count) = (Vec::new(), signed(block.count));
            for Kind { status, public, game } in kinds {
                let kind = (&tenant, status as u8, public, game, block.before, count);
                keys.extend(column::<i64>(db, sql, kind)?);
            }
            keys.sort_by_key(|&key| Reverse(key));
            keys.truncate(block.count);
            Ok(keys)
        };
        self.query(read).await
    }

    async fn keys_tagged(&self, tag: Hash, block: Block) -> Result<Vec<i64>> {
        let sql =
            "SELECT session FROM tags WHERE hash = ? AND session < ? ORDER BY session DESC LIMIT ?";
        self.query(move |db| column(db, sql, (tag, block.before, signed(block.count)))).await
    }

    async fn matching(&self, query: &Query, keys: Vec<i64>) -> Result<Vec<Listed>> {
        let query = query.clone();
        let read = move |db: &Connection| {
            let found = keys.iter().filter_map(|&key| check(db, &query, key).transpose());
            found.take(query.limit).collect()
        };
        self.query(read).await
    }
}

fn check(db: &Connection, query: &Query, key: i64) -> rusqlite::Result<Option<Listed>> {
    for tag in &query.tags {
        let mut has_tag = db.prepare_cached(
            "SELECT 1 FROM tags WHERE hash = ?1 AND session = ?2
             AND (NOT ?3 OR seats & (SELECT to_move FROM heads WHERE session = ?2))",
        )?;
        if !has_tag.exists((tag.hash, key, tag.to_move))? {
            return Ok(None);
        }
    }
    let status = query.status.map(|status| status as u8);
    db.prepare_cached(
        "SELECT key, version, to_move, time, summary FROM sessions CROSS JOIN heads ON session = key
         WHERE key = ? AND purge_at IS NULL AND tenant = ? AND (public OR NOT ?)
           AND game = coalesce(?, game) AND status = coalesce(?, status)",
    )?
    .query_row((key, &query.tenant, query.public_only, &query.game, status), listed)
    .optional()
}
