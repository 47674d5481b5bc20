//! The changes that do not go through the intake. Each checks before it writes, so a conflict
//! leaves nothing to undo and the rest of its batch goes on.

use std::time::Duration;

use parlor_core::time::{Timestamp, milliseconds};
use rusqlite::{Connection, OptionalExtension, Result};

use super::{WITH_LOG, millis};
use crate::{Deletion, OUTAGE_RETENTION, RulesId, SessionKey, WriteOutcome, to_i64};

pub(crate) fn postpone(
    db: &Connection,
    key: SessionKey,
    version: u64,
    due: Option<Timestamp>,
) -> Result<WriteOutcome> {
    db.prepare_cached("UPDATE heads SET due = ? WHERE session = ? AND version = ?")?
        .execute((due.map(millis), key, to_i64(version)))
        .map(|rows| WriteOutcome::when(rows > 0))
}

pub(crate) fn delete(db: &Connection, deletion: &Deletion) -> Result<WriteOutcome> {
    let key = deletion.key;
    if at_head(db, key, deletion.expected_version)?.is_none() {
        return Ok(WriteOutcome::Conflict);
    }
    let marker = db
        .prepare_cached("INSERT INTO commits (session, version, data) VALUES (?, 0, x'')")?
        .insert([key])?;
    let erase_log =
        format!("{WITH_LOG} DELETE FROM commits WHERE number IN (SELECT number FROM log)");
    db.prepare_cached(&erase_log)?.execute((key, 0))?;
    db.prepare_cached(
        "UPDATE heads SET version = NULL, due = NULL, last_commit = ? WHERE session = ?",
    )?
    .execute((marker, key))?;
    for tag in &deletion.tags {
        db.prepare_cached("DELETE FROM tags WHERE hash = ? AND session = ?")?
            .execute((tag.hash, key))?;
    }
    db.prepare_cached(
        "UPDATE sessions SET ended_at = NULL, summary = ?, purge_at = ? WHERE key = ?",
    )?
    .execute((&deletion.tombstone, deletion.purge_at.0, key))?;
    Ok(WriteOutcome::Stored)
}

/// Removes a few tombstones, so that moves do not wait long. Returns whether more may be due.
pub(crate) fn purge(db: &Connection, now: Timestamp) -> Result<bool> {
    const MAX_PER_STATEMENT: usize = 500;
    db.prepare_cached("DELETE FROM outages WHERE ended_at < ?")?
        .execute([now.before(OUTAGE_RETENTION).0])?;
    let due: Vec<(i64, i64)> = db
        .prepare_cached(
            "SELECT key, last_commit FROM sessions CROSS JOIN heads ON session = key
             WHERE purge_at <= ? LIMIT ?",
        )?
        .query_map((now.0, to_i64(MAX_PER_STATEMENT)), |row| row.try_into())?
        .collect::<Result<_>>()?;
    for &(key, marker) in &due {
        db.prepare_cached("DELETE FROM sessions WHERE key = ?")?.execute([key])?;
        db.prepare_cached("DELETE FROM heads WHERE session = ?")?.execute([key])?;
        db.prepare_cached(
            "DELETE FROM commits WHERE number = ?1 AND ?1 < (SELECT max(number) FROM commits)",
        )?
        .execute([marker])?;
    }
    Ok(due.len() == MAX_PER_STATEMENT)
}

pub(crate) fn beat(
    db: &Connection,
    rules: &[RulesId],
    now: Timestamp,
    min_gap: Duration,
) -> Result<()> {
    for RulesId { game, version } in rules {
        db.prepare_cached(
            "INSERT INTO outages (game, rules_version, began_at, ended_at)
             SELECT game, rules_version, time, ?3 FROM heartbeats
             WHERE game = ?1 AND rules_version = ?2 AND ?3 - time > ?4",
        )?
        .execute((game, version, now.0, milliseconds(min_gap)))?;
        db.prepare_cached(
            "INSERT INTO heartbeats VALUES (?, ?, ?)
             ON CONFLICT DO UPDATE SET time = max(time, excluded.time)",
        )?
        .execute((game, version, now.0))?;
    }
    Ok(())
}

/// The last commit and the due time, if the session exists at this version.
pub(crate) fn at_head(
    db: &Connection,
    key: SessionKey,
    version: u64,
) -> Result<Option<(i64, Option<Timestamp>)>> {
    db.prepare_cached("SELECT last_commit, due FROM heads WHERE session = ? AND version = ?")?
        .query_row((key, to_i64(version)), |row| {
            Ok((row.get(0)?, row.get::<_, Option<i64>>(1)?.map(Timestamp)))
        })
        .optional()
}
