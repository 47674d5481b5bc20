//! The statements that delete sessions, and remove their tombstones.

use std::sync::Arc;

use parlor_core::time::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result};

use super::damage::readable;
use super::readers::Readers;
use super::reads::column;
use super::sweeps::{self, set_aside};
use super::writer::Writer;
use super::writes::insert_commit;
use crate::maintenance::Removal;
use crate::{
    Deletion, MAX_PURGED_OUTAGE_MILLIS, OUTAGE_RETENTION, SessionKey, WriteOutcome, to_i64,
};

/// Says of each commit whether it is the session's first.
const ERASE_LOG: &str = "WITH RECURSIVE log(number, previous) AS (
        SELECT NULL, ?2
        UNION
        SELECT commits.number, commits.previous FROM log JOIN commits ON commits.number = log.previous
        WHERE session = ?1)
    DELETE FROM commits WHERE number IN (SELECT number FROM log) RETURNING previous IS NULL";

/// Few enough that moves do not wait long.
const TOMBSTONES_PER_BATCH: usize = 500;

/// How much one transaction erases. Whatever it leaves of the log, a sweep erases later.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Everything,
    AllButLog,
    /// The tags stay for good. They are hashes, and lists pass over them.
    AllButLogAndTags,
}

/// Tries to erase less at once if a page is corrupt, or the disk has no room for so large a change.
/// `removal` is set for an operator's command.
pub(super) async fn delete(
    writer: &Writer,
    deletion: Deletion,
    removal: Option<Removal>,
) -> crate::Result<WriteOutcome> {
    let attempt = |extent| {
        let (deletion, removal) = (deletion.clone(), removal.clone());
        writer.erase(move |db| erase(db, &deletion, removal.as_ref(), extent))
    };
    if deletion.expected_version.is_some()
        && let Ok(outcome) = attempt(Extent::Everything).await
    {
        return Ok(outcome);
    }
    match attempt(Extent::AllButLog).await {
        Err(error) if error.is_damage() => attempt(Extent::AllButLogAndTags).await,
        outcome => outcome,
    }
}

fn erase(
    db: &Connection,
    deletion: &Deletion,
    removal: Option<&Removal>,
    extent: Extent,
) -> Result<WriteOutcome> {
    let (key, keep_as) = (deletion.key, removal.filter(|it| it.keep_rows).map(|it| &*it.id));
    let exists = match deletion.expected_version {
        Some(version) => db
            .prepare_cached(
                "SELECT 1 FROM heads WHERE session = ? AND version = ? AND revision = ?",
            )?
            .exists((key, to_i64(version), deletion.revision))?,
        None => db
            .prepare_cached(
                "SELECT 1 FROM sessions LEFT JOIN heads ON session = key
                 WHERE key = ? AND (version IS NOT NULL OR purge_at IS NULL)",
            )?
            .exists([key])?,
    };
    // The tombstone would bring back the id of a player who has been erased since it was made.
    let is_rewritten = db
        .prepare_cached("SELECT 1 FROM heads WHERE session = ? AND version > 0 AND revision > ?")?
        .exists((key, deletion.revision))?;
    if is_rewritten || !exists && keep_as.is_none() {
        return Ok(WriteOutcome::Conflict);
    }
    set_aside(db, keep_as, "sessions", "key", key.0)?;
    set_aside(db, keep_as, "heads", "session", key.0)?;
    // This comes first, so that the number of the last commit is never used again.
    let marker = insert_commit(db, key, 0, None, &[])?;
    if extent != Extent::Everything || !erase_log(db, key)? {
        sweeps::begin(db, key, keep_as)?;
    }
    for tag in deletion.tags.iter().filter(|_| extent != Extent::AllButLogAndTags) {
        db.prepare_cached("DELETE FROM tags WHERE hash = ? AND session = ?")?
            .execute((tag.hash, key))?;
    }
    let tombstones = db
        .prepare_cached(
            "UPDATE sessions SET ended_at = NULL, summary = ?, purge_at = ? WHERE key = ?",
        )?
        .execute((&deletion.tombstone, deletion.purge_at.0, key))?;
    db.prepare_cached("DELETE FROM heads WHERE session = ?")?.execute([key])?;
    if tombstones > 0 {
        db.prepare_cached(
            "INSERT INTO heads (session, to_move, time, last_commit) VALUES (?, 0, 0, ?)",
        )?
        .execute((key, marker))?;
    }
    if let Some(removal) = removal.filter(|_| deletion.expected_version.is_none()) {
        let sql = "UPDATE sessions SET tenant = ?1 WHERE key = ?2 AND tenant IS NOT ?1";
        db.prepare_cached(sql)?.execute((&removal.tenant, key))?;
        db.prepare_cached("REPLACE INTO deleted_outside VALUES (?)")?.execute([&removal.id])?;
    }
    Ok(WriteOutcome::Stored)
}

/// Returns whether the links led all the way to the first commit.
fn erase_log(db: &Connection, key: SessionKey) -> Result<bool> {
    let last: Option<i64> = db
        .prepare_cached("SELECT last_commit FROM heads WHERE session = ?")?
        .query_row([key], |row| row.get(0))
        .optional()?;
    db.prepare_cached("DELETE FROM snapshots WHERE session = ?")?.execute([key])?;
    db.prepare_cached("DELETE FROM requests WHERE session = ?")?.execute([key])?;
    Ok(column::<bool>(db, ERASE_LOG, (key, last))?.contains(&true))
}

pub(super) async fn take_outside_deletions(
    readers: &Arc<Readers>,
    writer: &Writer,
) -> crate::Result<Vec<String>> {
    let sql = "SELECT id FROM deleted_outside LIMIT 1000";
    let ids: Vec<String> = readers.read(|db| readable(db, sql, [])).await?;
    if !ids.is_empty() {
        let (ids, sql) = (ids.clone(), "DELETE FROM deleted_outside WHERE id = ?");
        let forget =
            move |db: &Connection| ids.iter().try_for_each(|id| db.execute(sql, [id]).map(drop));
        // If this fails, they are only returned again.
        _ = writer.write(forget).await;
    }
    Ok(ids)
}

/// Each tombstone is a write of its own, so that a damaged one does not keep the others.
pub(super) async fn purge(writer: &Writer, now: Timestamp) -> crate::Result<()> {
    let find = move |db: &Connection| {
        db.prepare_cached(
            "DELETE FROM outages
             WHERE ended_at < ? - (SELECT set_back FROM store) AND ended_at <= began_at + ?",
        )?
        .execute([now.before(OUTAGE_RETENTION).0, MAX_PURGED_OUTAGE_MILLIS])?;
        let sql = "SELECT key FROM sessions CROSS JOIN heads ON session = key
                   WHERE purge_at <= ? AND version IS NULL LIMIT ?";
        readable::<i64>(db, sql, (now.0, to_i64(TOMBSTONES_PER_BATCH)))
    };
    loop {
        let due = writer.write(find).await?;
        let removals = due.iter().map(|&key| writer.write(move |db| remove_tombstone(db, key)));
        let mut removed = 0;
        for outcome in futures_util::future::join_all(removals).await {
            match outcome {
                Err(error) if error.is_damage() => {}
                outcome => removed += outcome?,
            }
        }
        if due.len() < TOMBSTONES_PER_BATCH || removed == 0 {
            return Ok(());
        }
    }
}

fn remove_tombstone(db: &Connection, key: i64) -> Result<usize> {
    db.prepare_cached(
        "DELETE FROM commits WHERE number = (SELECT last_commit FROM heads WHERE session = ?1)
         AND session = ?1 AND number < (SELECT max(number) FROM commits)",
    )?
    .execute([key])?;
    db.prepare_cached("DELETE FROM heads WHERE session = ?")?.execute([key])?;
    db.prepare_cached("DELETE FROM sessions WHERE key = ?")?.execute([key])
}
