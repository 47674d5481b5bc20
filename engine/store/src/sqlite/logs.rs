//! The statements that read a session's log, and write its snapshots.

use rusqlite::{Connection, OptionalExtension, Result};

use super::reads::{column, listed};
use crate::{
    Commit, CommitLink, FoundSession, Hash, MAX_SEGMENT_COMMITS, NewSnapshots, ReadOutcome,
    Segment, SessionKey, Snapshot, WriteOutcome, to_i64,
};

pub(crate) fn session(db: &Connection, id: &str) -> Result<ReadOutcome> {
    let mut statement = db.prepare_cached(
        "SELECT key, id, version, to_move, time, checksum, summary, tenant, set_back, purge_at
         FROM sessions LEFT JOIN heads ON session = key WHERE id = ?",
    )?;
    let mut rows = statement.query([id])?;
    let Some(found) = rows.next()? else { return Ok(ReadOutcome::Missing) };
    let row = listed(found)?;
    if row.head.version == 0 && found.get::<_, Option<i64>>(9)?.is_some() {
        return Ok(ReadOutcome::Deleted { tombstone: row.summary });
    }
    let (tenant, set_back) = (found.get(7)?, found.get(8)?);
    let tail = segment(db, row.key, u64::MAX)?.unwrap_or_default();
    Ok(ReadOutcome::Found(Box::new(FoundSession { row, tenant, set_back, tail })))
}

pub(crate) fn segment(db: &Connection, key: SessionKey, version: u64) -> Result<Option<Segment>> {
    let Some((_, last)) = head(db, key)? else { return Ok(None) };
    let snapshot = db
        .prepare_cached(
            "SELECT version, data FROM snapshots WHERE session = ? AND version < ?
             ORDER BY version DESC LIMIT 1",
        )?
        .query_row((key, to_i64(version)), |row| {
            Ok(Snapshot { version: row.get::<_, i64>(0)? as u64, data: row.get(1)? })
        })
        .optional()?;
    let next = "SELECT last_commit FROM snapshots WHERE session = ? AND version >= ?
                ORDER BY version LIMIT 1";
    let last = column(db, next, (key, to_i64(version)))?.pop().unwrap_or(last);
    let after = snapshot.as_ref().map_or(0, |snapshot| snapshot.version);
    Ok(Some(Segment { snapshot, commits: commits(db, key, last, after, MAX_SEGMENT_COMMITS)? }))
}

pub(crate) fn commits_after(
    db: &Connection,
    key: SessionKey,
    after: u64,
    limit: usize,
) -> Result<Option<Vec<Commit>>> {
    head(db, key)?.map(|(_, last)| commits(db, key, last, after, limit)).transpose()
}

/// Follows the links back from the commit `last`. It stops at one that leads to another session's
/// commit, or not backwards.
fn commits(
    db: &Connection,
    key: SessionKey,
    last: i64,
    after: u64,
    limit: usize,
) -> Result<Vec<Commit>> {
    let mut read = db.prepare_cached(
        "SELECT version, data, previous FROM commits
         WHERE number = ? AND session = ? AND version > ?",
    )?;
    let (mut commits, mut next) = (Vec::new(), Some(last));
    while let Some(number) = next.filter(|_| commits.len() < limit) {
        let found =
            read.query_row((number, key, to_i64(after)), |row| row.try_into()).optional()?;
        let Some((version, data, previous)): Option<(i64, _, Option<i64>)> = found else { break };
        commits.push(Commit { version: version as u64, link: CommitLink(number), data });
        next = previous.filter(|&previous| previous < number);
    }
    commits.reverse();
    Ok(commits)
}

/// The version and the last commit, unless the session is deleted.
fn head(db: &Connection, key: SessionKey) -> Result<Option<(i64, i64)>> {
    let sql = "SELECT version, last_commit FROM heads WHERE session = ? AND version IS NOT NULL";
    db.prepare_cached(sql)?.query_row([key], |row| row.try_into()).optional()
}

pub(crate) fn add_snapshots(db: &Connection, new: &NewSnapshots) -> Result<WriteOutcome> {
    let key = new.key;
    let Some((head, last)) = head(db, key)? else { return Ok(WriteOutcome::Conflict) };
    if new.replace_all {
        db.prepare_cached("DELETE FROM snapshots WHERE session = ?")?.execute([key])?;
    }
    for (Snapshot { version, data }, commit) in &new.snapshots {
        let version = to_i64(*version);
        if let Some(commit) = commit.map(|link| link.0).or((version == head).then_some(last)) {
            let row = (key, version, commit, data);
            db.prepare_cached("REPLACE INTO snapshots VALUES (?, ?, ?, ?)")?.execute(row)?;
        }
    }
    let mut add_request = db.prepare_cached("REPLACE INTO requests VALUES (?, ?, ?)")?;
    for &(request, version) in &new.requests {
        add_request.execute((key, request, to_i64(version)))?;
    }
    Ok(WriteOutcome::Stored)
}

pub(crate) fn request_version(
    db: &Connection,
    key: SessionKey,
    request: Hash,
) -> Result<Option<u64>> {
    let sql = "SELECT version FROM requests WHERE session = ? AND request = ?";
    Ok(column::<i64>(db, sql, (key, request))?.pop().map(|version| version as u64))
}
