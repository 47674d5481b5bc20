//! The statements that change the store. Each checks before it writes, so a conflict leaves nothing
//! to undo and the rest of its batch goes on.

use parlor_core::time::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result, params};

use super::millis;
use crate::{Append, Deletion, NewSession, OUTAGE_RETENTION, SessionKey, WriteOutcome, to_i64};

const ERASE_LOG: &str = "WITH RECURSIVE log(number, previous) AS (
        SELECT NULL, last_commit FROM heads WHERE session = ?1
        UNION
        SELECT commits.number, commits.previous FROM log JOIN commits ON commits.number = log.previous
        WHERE session = ?1)
    DELETE FROM commits WHERE number IN (SELECT number FROM log)";

/// Returns `None` if the session's id or request is taken.
pub(crate) fn create(db: &Connection, new: &NewSession) -> Result<Option<SessionKey>> {
    let NewSession { listing, head, .. } = new;
    let is_taken = db
        .prepare_cached("SELECT 1 FROM sessions WHERE id = ? OR request = ?")?
        .exists((&new.id, new.request))?;
    if is_taken {
        return Ok(None);
    }
    let key = db
        .prepare_cached("INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)")?
        .insert(params![
            new.id,
            new.tenant,
            new.request,
            new.game,
            new.rules_version,
            new.public,
            listing.status as u8,
            listing.ended(*head).map(|time| time.0 + new.set_back),
            listing.summary,
            new.set_back,
        ])
        .map(SessionKey)?;
    for tag in &new.tags {
        db.prepare_cached("INSERT OR IGNORE INTO tags VALUES (?, ?, ?)")?.execute((
            tag.hash,
            key,
            tag.seats.0,
        ))?;
    }
    let mut previous = None;
    for (version, data) in &new.earlier_commits {
        previous = Some(insert_commit(db, key, *version, previous, data)?);
    }
    let commit = insert_commit(db, key, head.version, previous, &new.commit)?;
    let (version, due) = (to_i64(head.version), new.due.map(millis));
    let row = (key, version, head.to_move.0, head.time.0, due, commit, head.checksum);
    db.prepare_cached("INSERT INTO heads VALUES (?, ?, ?, ?, ?, ?, ?)")?.execute(row)?;
    Ok(Some(key))
}

pub(crate) fn append(db: &Connection, append: &Append) -> Result<WriteOutcome> {
    let Append { key, head, .. } = *append;
    let Some((previous, was_due)) = at_head(db, key, append.expected_version)? else {
        return Ok(WriteOutcome::Conflict);
    };
    let commit = insert_commit(db, key, head.version, Some(previous), &append.commit)?;
    db.prepare_cached(
        "UPDATE heads SET version = ?, to_move = ?, time = ?, last_commit = ?, checksum = ?
         WHERE session = ?",
    )?
    .execute((
        to_i64(head.version),
        head.to_move.0,
        head.time.0,
        commit,
        head.checksum,
        key,
    ))?;
    if let Some(listing) = &append.listing {
        db.prepare_cached(
            "UPDATE sessions SET status = ?, summary = ?, ended_at = coalesce(ended_at, ? + set_back)
             WHERE key = ?",
        )?
        .execute((
            listing.status as u8,
            &listing.summary,
            listing.ended(head).map(millis),
            key,
        ))?;
    }
    // The due time has a statement of its own, since setting it rewrites its index.
    match append.due_after(was_due) {
        due if due == was_due => Ok(WriteOutcome::Stored),
        due => postpone(db, key, head.version, due),
    }
}

/// Returns the commit's number.
fn insert_commit(
    db: &Connection,
    key: SessionKey,
    version: u64,
    previous: Option<i64>,
    data: &[u8],
) -> Result<i64> {
    db.prepare_cached("INSERT INTO commits VALUES (NULL, ?, ?, ?, ?)")?.insert((
        key,
        to_i64(version),
        previous,
        data,
    ))
}

pub(crate) fn postpone(
    db: &Connection,
    key: SessionKey,
    version: u64,
    due: Option<Timestamp>,
) -> Result<WriteOutcome> {
    db.prepare_cached("UPDATE heads SET due = ? WHERE session = ? AND version = ?")?
        .execute((due.map(millis), key, to_i64(version)))
        .map(|rows| WriteOutcome::stored_if(rows > 0))
}

pub(crate) fn delete(db: &Connection, deletion: &Deletion) -> Result<WriteOutcome> {
    let key = deletion.key;
    let exists = match deletion.expected_version {
        Some(version) => at_head(db, key, version)?.is_some(),
        None => db
            .prepare_cached(
                "SELECT 1 FROM sessions LEFT JOIN heads ON session = key
                 WHERE key = ? AND (version IS NOT NULL OR purge_at IS NULL)",
            )?
            .exists([key])?,
    };
    if !exists {
        return Ok(WriteOutcome::Conflict);
    }
    let marker = insert_commit(db, key, 0, None, &[])?;
    match deletion.expected_version {
        Some(_) => db.prepare_cached(ERASE_LOG)?.execute([key])?,
        None => {
            db.execute("DELETE FROM commits WHERE session = ? AND number < ?", (key, marker))?
        }
    };
    db.prepare_cached("REPLACE INTO heads VALUES (?, NULL, 0, 0, NULL, ?, NULL)")?
        .execute((key, marker))?;
    db.prepare_cached("DELETE FROM snapshots WHERE session = ?")?.execute([key])?;
    db.prepare_cached("DELETE FROM requests WHERE session = ?")?.execute([key])?;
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
    db.prepare_cached("DELETE FROM outages WHERE ended_at < ? - (SELECT set_back FROM store)")?
        .execute([now.before(OUTAGE_RETENTION).0])?;
    let due: Vec<(i64, i64)> = db
        .prepare_cached(
            "SELECT key, last_commit FROM sessions CROSS JOIN heads ON session = key
             WHERE purge_at <= ? AND version IS NULL LIMIT ?",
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

/// The last commit and the due time, if the session exists at this version.
fn at_head(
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
