//! The statements that read a session's log, and write its snapshots.

use tokio_postgres::Row;

use super::database::{Database, Params};
use super::reads::{is_storable_text, listed};
use crate::{
    Commit, CommitLink, FoundSession, Hash, MAX_SEGMENT_COMMITS, NewSnapshots, ReadOutcome, Result,
    Revision, Segment, SessionKey, Snapshot, WriteOutcome, to_i64,
};

/// A longer log is read in several statements, so that none of them times out.
const COMMITS_PER_STATEMENT: usize = 4096;

pub(crate) async fn session(db: &Database, id: &str) -> Result<ReadOutcome> {
    // The session may be deleted between the two statements. A second attempt then finds its
    // tombstone.
    for _ in (0..2).filter(|_| is_storable_text(id)) {
        let sql = include_str!("statements/session.sql");
        let Some(found) = db.rows(sql, &[&id]).await?.pop() else { break };
        let row = listed(&found)?;
        let tail = match (row.head.version, found.try_get::<_, Option<i64>>("purge_at")?) {
            (0, Some(_)) => return Ok(ReadOutcome::Deleted { tombstone: row.summary }),
            (0, None) => Some(Segment::default()),
            _ => with_commits(db, row.key, &found).await?,
        };
        if let Some(tail) = tail {
            let (tenant, set_back) = (found.try_get("tenant")?, found.try_get("set_back")?);
            let revision = found.try_get::<_, Option<i64>>("revision")?.unwrap_or(0) as Revision;
            let found = FoundSession { row, tenant, set_back, revision, tail };
            return Ok(ReadOutcome::Found(Box::new(found)));
        }
    }
    Ok(ReadOutcome::Missing)
}

pub(crate) async fn segment(
    db: &Database,
    key: SessionKey,
    version: u64,
) -> Result<Option<Segment>> {
    let sql = include_str!("statements/segment.sql");
    match db.rows(sql, &[&key.0, &to_i64(version)]).await?.pop() {
        Some(row) => with_commits(db, key, &row).await,
        None => Ok(None),
    }
}

/// Completes a segment from a row that has its snapshot and its last commit.
async fn with_commits(db: &Database, key: SessionKey, row: &Row) -> Result<Option<Segment>> {
    let version = row.try_get::<_, Option<i64>>("snapshot_version")?.map(|version| version as u64);
    let snapshot = version.zip(row.try_get("snapshot")?);
    let snapshot = snapshot.map(|(version, data)| Snapshot { version, data });
    let (last, after) = (row.try_get("last_commit")?, version.unwrap_or(0));
    let commits = commits(db, key, last, after, MAX_SEGMENT_COMMITS).await?;
    Ok(commits.map(|commits| Segment { snapshot, commits }))
}

/// Follows the links back from the commit `last`, or else from the head.
pub(crate) async fn commits(
    db: &Database,
    key: SessionKey,
    mut last: Option<i64>,
    after: u64,
    limit: usize,
) -> Result<Option<Vec<Commit>>> {
    let mut commits: Vec<Commit> = Vec::new();
    loop {
        let count = COMMITS_PER_STATEMENT.min(limit - commits.len());
        let params: Params = &[&key.0, &last, &to_i64(after), &to_i64(count)];
        let rows = db.rows(include_str!("statements/log.sql"), params).await?;
        // The first row only shows that the session exists.
        let Some((_, rows)) = rows.split_first() else { return Ok(None) };
        last = None;
        for row in rows {
            let version = row.try_get::<_, i64>("version")? as u64;
            if commits.last().is_some_and(|later| later.version <= version) {
                break;
            }
            let link = CommitLink(row.try_get("stamp")?);
            commits.push(Commit { version, link, data: row.try_get("data")? });
            last = row.try_get("previous")?;
        }
        if rows.len() < count || commits.len() == limit || last.is_none() {
            commits.reverse();
            return Ok(Some(commits));
        }
    }
}

pub(crate) async fn add_snapshots(db: &Database, new: &NewSnapshots) -> Result<WriteOutcome> {
    let (requests, answered_at): (Vec<_>, Vec<_>) =
        new.requests.iter().map(|(request, version)| (&request[..], to_i64(*version))).unzip();
    let (versions, links, data): (Vec<_>, Vec<_>, Vec<_>) = (new.snapshots.iter())
        .map(|(it, link)| (to_i64(it.version), link.map(|link| link.0), &it.data))
        .collect();
    let (key, revision) = (new.key.0, i64::from(new.revision));
    let params: Params =
        &[&key, &versions, &links, &data, &requests, &answered_at, &new.replace_all, &revision];
    let rows = db.rows(include_str!("statements/add_snapshots.sql"), params).await?;
    Ok(WriteOutcome::stored_if(!rows.is_empty()))
}

pub(crate) async fn request_version(
    db: &Database,
    key: SessionKey,
    request: Hash,
) -> Result<Option<u64>> {
    let sql = "SELECT version FROM requests WHERE session = $1 AND request = $2";
    Ok(db.column::<i64>(sql, &[&key.0, &&request[..]]).await?.pop().map(|version| version as u64))
}
