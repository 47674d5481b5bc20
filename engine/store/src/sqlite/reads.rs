//! The statements that read the store.

use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Result, Row};

use super::WITH_LOG;
use crate::feed::StoreIdentity;
use crate::{
    Cursor, FeedEntry, FeedPage, Hash, Head, Outage, ReadOutcome, RulesId, SessionKey, SessionRow,
    to_i64,
};

/// Bounds the work of one page of the feed, since other tenants' commits lie between.
const COMMITS_PER_PAGE: i64 = 20_000;

/// The first value of every row.
pub(crate) fn column<T: FromSql>(
    db: &Connection,
    sql: &str,
    params: impl Params,
) -> Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(params, |row| row.get(0))?.collect()
}

/// Reads a row that starts with `key, version, to_move, time, summary`.
pub(crate) fn listed(row: &Row) -> Result<SessionRow> {
    let version = row.get::<_, i64>(1)? as u64;
    let head = Head { version, to_move: Seats(row.get(2)?), time: Timestamp(row.get(3)?) };
    Ok(SessionRow { key: SessionKey(row.get(0)?), head, summary: row.get(4)? })
}

pub(crate) fn session(db: &Connection, id: &str) -> Result<ReadOutcome> {
    let found: Option<(i64, Option<Vec<u8>>)> = db
        .prepare_cached(
            "SELECT key, iif(purge_at IS NULL, NULL, summary) FROM sessions WHERE id = ?",
        )?
        .query_row([id], |row| row.try_into())
        .optional()?;
    Ok(match found {
        None => ReadOutcome::Missing,
        Some((_, Some(tombstone))) => ReadOutcome::Deleted { tombstone },
        Some((key, None)) => {
            ReadOutcome::Log { key: SessionKey(key), commits: log(db, SessionKey(key), 0)? }
        }
    })
}

pub(crate) fn log(db: &Connection, key: SessionKey, after: u64) -> Result<Vec<Vec<u8>>> {
    column(db, &format!("{WITH_LOG} SELECT data FROM log ORDER BY number"), (key, to_i64(after)))
}

pub(crate) fn version(db: &Connection, key: SessionKey) -> Result<Option<u64>> {
    let sql = "SELECT version FROM heads WHERE session = ? AND version IS NOT NULL";
    Ok(column::<i64>(db, sql, [key])?.pop().map(|version| version as u64))
}

pub(crate) fn created_by(db: &Connection, request: Hash) -> Result<Option<String>> {
    Ok(column(db, "SELECT id FROM sessions WHERE request = ?", [request])?.pop())
}

pub(crate) fn due(
    db: &Connection,
    until: Timestamp,
    rules: &[RulesId],
    limit: usize,
) -> Result<Vec<String>> {
    db.prepare_cached(
        "SELECT game, rules_version, id FROM heads CROSS JOIN sessions ON key = session
         WHERE due <= ? ORDER BY due",
    )?
    .query_map([until.0], |row| rules.contains(&rules_id(row)?).then(|| row.get(2)).transpose())?
    .filter_map(Result::transpose)
    .take(limit)
    .collect()
}

pub(crate) fn ended_before(db: &Connection, time: Timestamp, limit: usize) -> Result<Vec<String>> {
    let sql = "SELECT id FROM sessions WHERE ended_at < ? ORDER BY ended_at LIMIT ?";
    column(db, sql, (time.0, to_i64(limit)))
}

pub(crate) fn open_sessions(db: &Connection, tenant: &str) -> Result<u64> {
    db.prepare_cached(
        "SELECT count(*) FROM sessions WHERE tenant = ? AND status IN (1, 2) AND purge_at IS NULL",
    )?
    .query_row([tenant], |row| row.get(0).map(i64::unsigned_abs))
}

pub(crate) fn recent(db: &Connection, rules: &RulesId, limit: usize) -> Result<Vec<String>> {
    let sql = "SELECT id FROM sessions WHERE game = ? AND rules_version = ? AND purge_at IS NULL
               ORDER BY key DESC LIMIT ?";
    column(db, sql, (&rules.game, rules.version, to_i64(limit)))
}

/// Lists the distinct games and versions. It jumps from each value in the index to the next,
/// instead of reading every session.
pub(crate) fn rules_in_use(db: &Connection) -> Result<Vec<RulesId>> {
    let next = |condition: &str, params: &[&dyn rusqlite::ToSql]| {
        db.prepare_cached(&format!(
            "SELECT game, rules_version FROM sessions WHERE {condition} AND purge_at IS NULL
             ORDER BY game, rules_version LIMIT 1"
        ))?
        .query_row(params, rules_id)
        .optional()
    };
    let mut all = Vec::new();
    let mut found = next("game >= ''", &[])?;
    while let Some(rules) = found {
        found = match next("game = ? AND rules_version > ?", &[&rules.game, &rules.version])? {
            None => next("game > ?", &[&rules.game])?,
            version => version,
        };
        all.push(rules);
    }
    Ok(all)
}

pub(crate) fn outages(db: &Connection, known: i64) -> Result<Vec<Outage>> {
    db.prepare_cached(
        "SELECT game, rules_version, number, began_at, ended_at FROM outages
         WHERE number > ? ORDER BY number",
    )?
    .query_map([known], |row| {
        let (from, to) = (Timestamp(row.get(3)?), Timestamp(row.get(4)?));
        Ok(Outage { number: row.get(2)?, rules: rules_id(row)?, from, to })
    })?
    .collect()
}

fn rules_id(row: &Row) -> Result<RulesId> {
    Ok(RulesId { game: row.get(0)?, version: row.get(1)? })
}

pub(crate) fn last_commit(db: &Connection) -> Result<i64> {
    db.prepare_cached("SELECT coalesce(max(number), 0) FROM commits")?
        .query_row([], |row| row.get(0))
}

/// Reads a page of the feed. A commit that is not its session's latest is skipped, since the latest
/// comes later in the feed.
pub(crate) fn changes(
    db: &Connection,
    identity: StoreIdentity,
    tenant: &str,
    after: &Cursor,
    limit: usize,
) -> Result<Option<FeedPage>> {
    let last = last_commit(db)?;
    let Some(after) = identity.commit_number(after, last) else { return Ok(None) };
    let until = last.min(after + COMMITS_PER_PAGE);
    let (numbers, sessions): (Vec<i64>, Vec<FeedEntry>) = db
        .prepare_cached(
            "SELECT key, heads.version, to_move, time, summary, number, id FROM commits
             CROSS JOIN heads ON heads.session = commits.session AND last_commit = number
             CROSS JOIN sessions ON key = heads.session
             WHERE number > ? AND number <= ? AND tenant = ? ORDER BY number LIMIT ?",
        )?
        .query_map((after, until, tenant, to_i64(limit)), |row| {
            let changed = match row.get::<_, Option<i64>>(1)? {
                Some(_) => FeedEntry::Listed(listed(row)?),
                None => FeedEntry::Deleted { id: row.get(6)?, tombstone: row.get(4)? },
            };
            Ok((row.get::<_, i64>(5)?, changed))
        })?
        .collect::<Result<_>>()?;
    let position = if numbers.len() < limit { until } else { *numbers.last().unwrap_or(&after) };
    Ok(Some(FeedPage { sessions, cursor: identity.cursor(&[position]), more: position < last }))
}
