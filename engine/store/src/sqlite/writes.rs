//! The statements that change the store. Each checks before it writes, so a conflict leaves nothing
//! to undo and the rest of its batch goes on.

use parlor_core::time::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result, params};

use super::millis;
use crate::list_query::NOT_ENDED;
use crate::size::commit_bytes;
use crate::{Append, NewSession, Revision, SessionKey, Tag, WriteOutcome, to_i64};

/// Returns `None` if the session's id or request is taken.
pub(crate) fn create(db: &Connection, new: &NewSession) -> Result<Option<SessionKey>> {
    let NewSession { listing, head, .. } = new;
    let is_taken = db
        .prepare_cached("SELECT 1 FROM sessions WHERE id = ? OR request = ?")?
        .exists((&new.id, new.request))?;
    if is_taken {
        return Ok(None);
    }
    if let Some((source, revision)) = new.copied_from
        && super::logs::head(db, source, Some(revision))?.is_none()
    {
        return Ok(None);
    }
    let bytes = to_i64(new.bytes_without_summary());
    let key = db
        .prepare_cached(
            "INSERT INTO sessions (id, tenant, request, game, rules_version, public, status, ended_at,
                                   summary, set_back, bytes, create_time, end_time, is_outdated)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
        )?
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
            bytes,
            head.time.0,
            listing.ended(*head).map(millis),
        ])
        .map(SessionKey)?;
    put_tags(db, key, &new.tags)?;
    let mut previous = None;
    for (version, data) in &new.earlier_commits {
        previous = Some(insert_commit(db, key, *version, previous, data)?);
    }
    let commit = insert_commit(db, key, head.version, previous, &new.commit)?;
    db.prepare_cached(
        "INSERT INTO heads (session, version, to_move, time, due, last_commit, checksum, bytes,
                            turn_version, deadline, to_answer)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?
    .execute((
        key,
        to_i64(head.version),
        head.to_move.0,
        head.time.0,
        new.due.map(millis),
        commit,
        head.checksum,
        bytes,
        to_i64(head.turn_version),
        head.deadline.map(millis),
        head.to_answer.0,
    ))?;
    Ok(Some(key))
}

/// Adds or replaces tags, with the times that the session's row has.
pub(super) fn put_tags(db: &Connection, key: SessionKey, tags: &[Tag]) -> Result<()> {
    for tag in tags {
        db.prepare_cached(
            "REPLACE INTO tags SELECT ?, key, ?, create_time, coalesce(end_time, ?)
             FROM sessions WHERE key = ?",
        )?
        .execute((tag.hash, tag.seats.0, NOT_ENDED, key))?;
    }
    Ok(())
}

pub(crate) fn append(db: &Connection, append: &Append) -> Result<WriteOutcome> {
    let Append { key, head, .. } = *append;
    let Some((previous, was_due)) = at_head(db, key, append.expected_version, append.revision)?
    else {
        return Ok(WriteOutcome::Conflict);
    };
    let commit = insert_commit(db, key, head.version, Some(previous), &append.commit)?;
    db.prepare_cached(
        "UPDATE heads SET version = ?, to_move = ?, time = ?, last_commit = ?, checksum = ?,
             bytes = bytes + ?, turn_version = ?, deadline = ?, to_answer = ?
         WHERE session = ?",
    )?
    .execute((
        to_i64(head.version),
        head.to_move.0,
        head.time.0,
        commit,
        head.checksum,
        to_i64(commit_bytes(&append.commit)),
        to_i64(head.turn_version),
        head.deadline.map(millis),
        head.to_answer.0,
        key,
    ))?;
    if let Some(listing) = &append.listing {
        db.prepare_cached(
            "UPDATE sessions SET status = ?1, summary = ?2, ended_at = coalesce(ended_at, ?3 + set_back),
                 end_time = ?3, bytes = (SELECT bytes FROM heads WHERE session = key)
             WHERE key = ?4",
        )?
        .execute((
            listing.status as u8,
            &listing.summary,
            listing.ended(head).map(millis),
            key,
        ))?;
    }
    put_tags(db, key, &append.tags)?;
    // The due time has a statement of its own, since setting it rewrites its index.
    match append.due_after(was_due) {
        due if due == was_due => Ok(WriteOutcome::Stored),
        due => postpone(db, key, head.version, due),
    }
}

/// Returns the commit's number.
pub(super) fn insert_commit(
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

/// The last commit and the due time, if the session exists at this version.
fn at_head(
    db: &Connection,
    key: SessionKey,
    version: u64,
    revision: Revision,
) -> Result<Option<(i64, Option<Timestamp>)>> {
    db.prepare_cached(
        "SELECT last_commit, due FROM heads WHERE session = ? AND version = ? AND revision = ?",
    )?
    .query_row((key, to_i64(version), revision), |row| {
        Ok((row.get(0)?, row.get::<_, Option<i64>>(1)?.map(Timestamp)))
    })
    .optional()
}
