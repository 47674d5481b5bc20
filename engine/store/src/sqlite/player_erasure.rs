//! Erases a player from the file. SQLite overwrites whatever it frees, so once the write-ahead log is
//! emptied, no old copy is left.

use std::time::{Duration, Instant};

use async_trait::async_trait;
use data_encoding::HEXUPPER;
use parlor_core::time::Timestamp;
use rusqlite::{Connection, Row};

use super::checkpoints::empty_log;
use super::damage::{bytes, text};
use super::reads::column;
use super::{SqliteStore, file, logs, sweeps};
use crate::player_erasure::{TAGS_PER_STEP, TOMBSTONES_PER_STEP};
use crate::size::TAG_OVERHEAD;
use crate::{
    FoundTombstone, Hash, PlayerErasure, Result, Rewrite, SessionKey, Step, StoreError,
    TombstonePosition, WriteOutcome, to_i64,
};

/// How long to keep trying to empty the write-ahead log, while something reads from it.
const WAIT_FOR_READERS: Duration = Duration::from_secs(10);
/// Each attempt holds up moves briefly, so they get most of the time.
const PAUSE_BETWEEN_ATTEMPTS: Duration = Duration::from_millis(100);

#[async_trait]
impl PlayerErasure for SqliteStore {
    async fn tagged_sessions(
        &self,
        tenant: &str,
        tag: Hash,
        after: Option<SessionKey>,
    ) -> Result<Step<String, SessionKey>> {
        let sql = "SELECT session, iif(tenant = ? AND purge_at IS NULL, id, NULL),
                          key IS NULL OR purge_at IS NOT NULL
                   FROM tags LEFT JOIN sessions ON key = session
                   WHERE hash = ? AND session > ? ORDER BY session LIMIT ?";
        let params = (tenant.to_owned(), tag, after.map_or(0, |it| it.0), to_i64(TAGS_PER_STEP));
        let read = move |db: &Connection| {
            db.prepare_cached(sql)?.query_map(params, |row| row.try_into())?.collect()
        };
        let rows: Vec<(i64, Option<String>, bool)> = self.readers.read(read).await?;
        let deleted: Vec<i64> = rows.iter().filter(|row| row.2).map(|row| row.0).collect();
        if !deleted.is_empty() {
            let remove = move |db: &Connection| {
                deleted.iter().try_for_each(|&key| remove_tag(db, SessionKey(key), tag).map(drop))
            };
            self.writer.erase(remove).await?;
        }
        let rows = rows.into_iter().map(|(key, id, _)| (SessionKey(key), id));
        Ok(Step::of(rows.collect(), TAGS_PER_STEP))
    }

    async fn rewrite(&self, new: Rewrite) -> Result<WriteOutcome> {
        self.writer.erase(move |db| rewrite(db, &new)).await
    }

    async fn tombstones_containing(
        &self,
        tenant: &str,
        wanted: &[u8],
        after: Option<TombstonePosition>,
    ) -> Result<Step<FoundTombstone, TombstonePosition>> {
        let sql = "SELECT purge_at, key, tenant = ?1 AND instr(summary, ?2) > 0, id, summary
                   FROM sessions WHERE purge_at >= ?3 AND (purge_at > ?3 OR key > ?4)
                   ORDER BY purge_at, key LIMIT ?5";
        let (time, key) = after.unwrap_or((Timestamp(i64::MIN), SessionKey(0)));
        let params = (tenant.to_owned(), wanted.to_vec(), time.0, key, to_i64(TOMBSTONES_PER_STEP));
        let tombstone = |row: &Row| {
            let key = SessionKey(row.get(1)?);
            let found = match row.get(2)? {
                true => Some(FoundTombstone { key, id: text(row, 3)?, data: bytes(row, 4)? }),
                false => None,
            };
            Ok(((Timestamp(row.get(0)?), key), found))
        };
        let read =
            move |db: &Connection| db.prepare_cached(sql)?.query_map(params, tombstone)?.collect();
        Ok(Step::of(self.readers.read(read).await?, TOMBSTONES_PER_STEP))
    }

    async fn rewrite_tombstone(&self, old: FoundTombstone, new: Vec<u8>) -> Result<WriteOutcome> {
        let sql = "UPDATE sessions SET summary = ?
                   WHERE key = ? AND CAST(summary AS BLOB) = ? AND purge_at IS NOT NULL";
        let write = move |db: &Connection| db.execute(sql, (&new, old.key, &old.data));
        Ok(WriteOutcome::stored_if(self.writer.erase(write).await? > 0))
    }

    async fn erase_remains(&self, tenant: &str, bytes: &[u8]) -> Result<()> {
        while sweeps::step(&self.readers, &self.writer).await? {}
        self.erase_set_aside(tenant, HEXUPPER.encode(bytes)).await?;
        self.empty_write_ahead_log().await
    }
}

impl SqliteStore {
    /// A session that had lost its row may be any tenant's, so it is erased too.
    async fn erase_set_aside(&self, tenant: &str, hex: String) -> Result<()> {
        let sql = "SELECT id,
                       EXISTS (SELECT 1 FROM set_aside WHERE id = next.id AND instr(data, ?3))
                       AND NOT EXISTS (SELECT 1 FROM set_aside WHERE id = next.id
                                       AND source = 'sessions' AND data ->> 'tenant' <> ?2)
                   FROM (SELECT id FROM set_aside WHERE id > ?1 OR ?1 IS NULL ORDER BY id LIMIT 1)
                   AS next";
        let mut after: Option<String> = None;
        loop {
            let params = (after, tenant.to_owned(), hex.clone());
            let read = move |db: &Connection| {
                db.prepare_cached(sql)?.query_map(params, |row| row.try_into())?.next().transpose()
            };
            let next: Option<(String, bool)> = self.readers.read(read).await?;
            let Some((id, is_found)) = next else { return Ok(()) };
            after = Some(id.clone());
            if is_found {
                let sql = "DELETE FROM set_aside WHERE id = ?";
                self.writer.erase(move |db| db.execute(sql, [&id])).await?;
            }
        }
    }

    async fn empty_write_ahead_log(&self) -> Result<()> {
        let (path, began) = (self.path.clone(), Instant::now());
        let empty = move || {
            let db = Connection::open(path)?;
            file::make_durable(&db)?;
            // Moves go on during the first pass, and wait only for what the second has left to copy.
            while !(empty_log(&db, "PASSIVE") && empty_log(&db, "TRUNCATE")) {
                if began.elapsed() > WAIT_FOR_READERS {
                    let why = "its write-ahead log cannot be emptied; a backup may be reading it";
                    return Err(StoreError::Unavailable(why.into()));
                }
                std::thread::sleep(PAUSE_BETWEEN_ATTEMPTS);
            }
            Ok(())
        };
        tokio::task::spawn_blocking(empty).await.map_err(|_| StoreError::closed())?
    }
}

fn rewrite(db: &Connection, new: &Rewrite) -> rusqlite::Result<WriteOutcome> {
    let (key, head) = (new.key, logs::head(db, new.key, Some(new.revision))?);
    if head.is_none_or(|(version, _)| version != to_i64(new.expected_version)) {
        return Ok(WriteOutcome::Conflict);
    }
    let sql = "DELETE FROM snapshots WHERE session = ? RETURNING coalesce(length(data), 0)";
    let mut growth = -column::<i64>(db, sql, [key])?.iter().sum::<i64>();
    growth -= to_i64(remove_tag(db, key, new.tag)?) * to_i64(TAG_OVERHEAD);
    for commit in &new.commits {
        let sql = "SELECT length(data) FROM commits WHERE number = ? AND session = ?";
        let before = column::<i64>(db, sql, (commit.link.0, key))?.iter().sum::<i64>();
        growth += to_i64(commit.data.len()) - before;
        db.prepare_cached("UPDATE commits SET data = ? WHERE number = ? AND session = ?")?
            .execute((&commit.data, commit.link.0, key))?;
    }
    let sql = "UPDATE heads SET revision = revision + 1, bytes = bytes + ? WHERE session = ?";
    db.prepare_cached(sql)?.execute((growth, key))?;
    let sql =
        "UPDATE sessions SET summary = ?, bytes = (SELECT bytes FROM heads WHERE session = key)
               WHERE key = ?";
    db.prepare_cached(sql)?.execute((&new.summary, key))?;
    Ok(WriteOutcome::Stored)
}

fn remove_tag(db: &Connection, key: SessionKey, tag: Hash) -> rusqlite::Result<usize> {
    db.prepare_cached("DELETE FROM tags WHERE hash = ? AND session = ?")?.execute((tag, key))
}
