//! The statements that change the store. Each checks before it writes, so a conflict leaves
//! nothing to undo and the rest of its batch goes on.

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::WITH_LOG;
use crate::store::{Append, Deletion, Head, NewSession, SessionKey, Written};
use crate::time::Timestamp;

pub fn create(db: &Connection, new: &NewSession) -> Result<Option<SessionKey>> {
    let inserted = db
        .prepare_cached(
            "INSERT INTO sessions (id, tenant, request, game, rules_version, public, status, summary)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        )?
        .execute(params![
            new.id,
            new.tenant,
            new.request,
            new.game,
            new.rules_version,
            new.public,
            new.listing.status as u8,
            new.listing.summary,
        ])?;
    if inserted == 0 {
        return Ok(None);
    }
    let key = SessionKey(db.last_insert_rowid());
    for tag in &new.tags {
        db.prepare_cached("INSERT OR IGNORE INTO tags VALUES (?, ?, ?)")?.execute(params![
            tag.hash,
            key.0,
            tag.seats.0
        ])?;
    }
    push_commit(db, key, None, new.head, &new.commit)?;
    Ok(Some(key))
}

pub fn append(db: &Connection, append: &Append) -> Result<Written> {
    let Some(previous) = last_commit(db, append.key, append.expected_version)? else {
        return Ok(Written::Conflict);
    };
    push_commit(db, append.key, Some(previous), append.head, &append.commit)?;
    if let Some(listing) = &append.listing {
        db.prepare_cached("UPDATE sessions SET status = ?, summary = ? WHERE key = ?")?
            .execute(params![listing.status as u8, listing.summary, append.key.0])?;
    }
    Ok(Written::Stored)
}

pub fn delete(db: &Connection, deletion: &Deletion) -> Result<Written> {
    if last_commit(db, deletion.key, deletion.expected_version)?.is_none() {
        return Ok(Written::Conflict);
    }
    let key = deletion.key.0;
    let erase_log =
        format!("{WITH_LOG} DELETE FROM commits WHERE number IN (SELECT number FROM log)");
    db.prepare_cached(&erase_log)?.execute([key])?;
    db.prepare_cached("DELETE FROM heads WHERE session = ?")?.execute([key])?;
    for tag in &deletion.tags {
        db.prepare_cached("DELETE FROM tags WHERE hash = ? AND session = ?")?
            .execute(params![tag.hash, key])?;
    }
    db.prepare_cached("UPDATE sessions SET public = 0, summary = ?, purge_at = ? WHERE key = ?")?
        .execute(params![deletion.tombstone, deletion.purge_at.0, key])?;
    Ok(Written::Stored)
}

pub fn purge(db: &Connection, now: Timestamp) -> Result<()> {
    db.prepare_cached("DELETE FROM sessions WHERE purge_at <= ?")?.execute([now.0]).map(drop)
}

/// `None` unless the session exists at this version.
fn last_commit(db: &Connection, key: SessionKey, version: u64) -> Result<Option<i64>> {
    db.prepare_cached("SELECT last_commit FROM heads WHERE session = ? AND version = ?")?
        .query_row([key.0, version as i64], |row| row.get(0))
        .optional()
}

fn push_commit(
    db: &Connection,
    key: SessionKey,
    previous: Option<i64>,
    head: Head,
    commit: &[u8],
) -> Result<()> {
    let number = db
        .prepare_cached("INSERT INTO commits (previous, data) VALUES (?, ?)")?
        .insert(params![previous, commit])?;
    db.prepare_cached("REPLACE INTO heads VALUES (?, ?, ?, ?, ?)")?
        .execute([key.0, head.version as i64, head.to_move.0.into(), head.time.0, number])
        .map(drop)
}
