//! The statements that read a session's log, and write its snapshots.

use rusqlite::{Connection, OptionalExtension, Result};

use super::damage::{UnlessDamaged, bytes, readable, text};
use super::reads::{SESSION_ROW, column, listed};
use crate::{
    Commit, CommitLink, FoundSession, Hash, MAX_SEGMENT_COMMITS, NewSnapshots, ReadOutcome,
    Revision, Segment, SessionKey, Snapshot, WriteOutcome, to_i64,
};

/// A head or a log that cannot be read is returned as missing, so that the session can be deleted.
pub(crate) fn session(db: &Connection, id: &str) -> Result<ReadOutcome> {
    let read = |columns: &str, rest: &str| {
        let sql = format!("SELECT {columns}, tenant, set_back, purge_at, {rest} WHERE id = ?");
        let found = db.prepare_cached(&sql)?.query_row([id], |row| {
            let is_deleted = row.get::<_, i64>(12).is_ok();
            let (set_back, revision) = (row.get(11).unwrap_or(-1), row.get(13).unwrap_or(0));
            Ok((listed(row)?, text(row, 10)?, set_back, revision, is_deleted))
        });
        found.optional()
    };
    let with_head = read(SESSION_ROW, "revision FROM sessions LEFT JOIN heads ON session = key");
    let found = match with_head.unless_damaged()? {
        Some(found) => found,
        None => read("key, id, 0, 0, 0, 0, summary, 0, NULL, 0", "0 FROM sessions")?,
    };
    let Some((row, tenant, set_back, revision, is_deleted)) = found else {
        return Ok(ReadOutcome::Missing);
    };
    if row.head.version == 0 && is_deleted {
        return Ok(ReadOutcome::Deleted { tombstone: row.summary });
    }
    let tail = segment(db, row.key, u64::MAX).unless_damaged()?.flatten().unwrap_or_default();
    Ok(ReadOutcome::Found(Box::new(FoundSession { row, tenant, set_back, revision, tail })))
}

pub(crate) fn segment(db: &Connection, key: SessionKey, version: u64) -> Result<Option<Segment>> {
    let Some((_, last)) = head(db, key, None)? else { return Ok(None) };
    let snapshot = db
        .prepare_cached(
            "SELECT version, data FROM snapshots WHERE session = ? AND version < ?
             ORDER BY version DESC LIMIT 1",
        )?
        .query_row((key, to_i64(version)), |row| {
            Ok(Snapshot { version: row.get::<_, i64>(0)? as u64, data: bytes(row, 1)? })
        })
        .optional()
        .unless_damaged()?
        .flatten();
    let next = "SELECT last_commit FROM snapshots WHERE session = ? AND version >= ?
                ORDER BY version LIMIT 1";
    let last = readable(db, next, (key, to_i64(version)))?.pop().unwrap_or(last);
    let after = snapshot.as_ref().map_or(0, |snapshot| snapshot.version);
    Ok(Some(Segment { snapshot, commits: commits(db, key, last, after, MAX_SEGMENT_COMMITS)? }))
}

pub(crate) fn commits_after(
    db: &Connection,
    key: SessionKey,
    revision: Option<Revision>,
    after: u64,
    limit: usize,
) -> Result<Option<Vec<Commit>>> {
    head(db, key, revision)?.map(|(_, last)| commits(db, key, last, after, limit)).transpose()
}

fn commits(
    db: &Connection,
    key: SessionKey,
    last: i64,
    after: u64,
    limit: usize,
) -> Result<Vec<Commit>> {
    let mut commits = Vec::new();
    follow_links(db, key, last, to_i64(after), limit, &mut commits).map(|()| commits)
}

/// Follows the links back from the commit `last`. It stops at one that leads to another session's
/// commit, or not backwards. After an error, `commits` has those that could be read.
pub(super) fn follow_links(
    db: &Connection,
    key: SessionKey,
    last: i64,
    after: i64,
    limit: usize,
    commits: &mut Vec<Commit>,
) -> Result<()> {
    let mut read = db.prepare_cached(
        "SELECT version, data, previous FROM commits
         WHERE number = ? AND session = ? AND version > ?",
    )?;
    let (mut next, mut outcome) = (Some(last), Ok(()));
    while let Some(number) = next.take().filter(|_| commits.len() < limit) {
        let found = read.query_row((number, key, after), |row| {
            let version = row.get::<_, i64>(0)? as u64;
            commits.push(Commit { version, link: CommitLink(number), data: bytes(row, 1)? });
            row.get::<_, Option<i64>>(2)
        });
        outcome = found.optional().map(|it| next = it.flatten().filter(|&it| it < number));
    }
    commits.reverse();
    outcome
}

/// The version and the last commit, unless the session is deleted or has another revision.
pub(super) fn head(
    db: &Connection,
    key: SessionKey,
    revision: Option<Revision>,
) -> Result<Option<(i64, i64)>> {
    let sql = "SELECT version, last_commit FROM heads
               WHERE session = ?1 AND version IS NOT NULL AND (?2 IS NULL OR revision = ?2)";
    db.prepare_cached(sql)?.query_row((key, revision), |row| row.try_into()).optional()
}

pub(crate) fn add_snapshots(db: &Connection, new: &NewSnapshots) -> Result<WriteOutcome> {
    let key = new.key;
    let Some((head, last)) = head(db, key, Some(new.revision))? else {
        return Ok(WriteOutcome::Conflict);
    };
    let drop_snapshots = |from: i64, to: i64| {
        let sql = "DELETE FROM snapshots WHERE session = ? AND version BETWEEN ? AND ?
                   RETURNING coalesce(length(data), 0)";
        column::<i64>(db, sql, (key, from, to)).map(|lengths| lengths.iter().sum::<i64>())
    };
    let mut growth = if new.replace_all { -drop_snapshots(i64::MIN, i64::MAX)? } else { 0 };
    for (Snapshot { version, data }, commit) in &new.snapshots {
        let version = to_i64(*version);
        if let Some(commit) = commit.map(|link| link.0).or((version == head).then_some(last)) {
            growth += to_i64(data.len()) - drop_snapshots(version, version)?;
            let row = (key, version, commit, data);
            db.prepare_cached("INSERT INTO snapshots VALUES (?, ?, ?, ?)")?.execute(row)?;
        }
    }
    db.prepare_cached("UPDATE heads SET bytes = bytes + ? WHERE session = ?")?
        .execute((growth, key))?;
    db.prepare_cached(
        "UPDATE sessions SET bytes = (SELECT bytes FROM heads WHERE session = key) WHERE key = ?",
    )?
    .execute([key])?;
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
