//! The statements that read the store.

use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Result, Row};

use crate::feed::{StoreIdentity, fill_page};
use crate::{
    ChangedTenants, Cursor, FeedEntry, FeedPage, Hash, Head, RulesId, SessionKey, SessionRow,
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

/// Reads a row that starts with `key, id, version, to_move, time, checksum, summary`. A head that is
/// missing or out of range gets values that fail its checksum.
pub(crate) fn listed(row: &Row) -> Result<SessionRow> {
    let number = |index| row.get::<_, Option<i64>>(index);
    let head = Head {
        version: number(2)?.unwrap_or(0) as u64,
        to_move: Seats(number(3)?.unwrap_or(0).try_into().unwrap_or(u32::MAX)),
        time: Timestamp(number(4)?.unwrap_or(0)),
        checksum: number(5)?.map(|checksum| checksum as u32),
    };
    Ok(SessionRow { key: SessionKey(row.get(0)?), id: row.get(1)?, head, summary: row.get(6)? })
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

pub(crate) fn rules_id(row: &Row) -> Result<RulesId> {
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
    let mut statement = db.prepare_cached(
        "SELECT key, id, heads.version, to_move, time, checksum, summary, number FROM commits
         CROSS JOIN heads ON heads.session = commits.session AND last_commit = number
         CROSS JOIN sessions ON key = heads.session
         WHERE number > ? AND number <= ? AND tenant = ? ORDER BY number",
    )?;
    let entries = statement.query_map((after, until, tenant), |row| {
        let changed = match row.get::<_, Option<i64>>(2)? {
            Some(_) => FeedEntry::Listed(listed(row)?),
            None => FeedEntry::Deleted { id: row.get(1)?, tombstone: row.get(6)? },
        };
        Ok((row.get(7)?, changed))
    })?;
    let (sessions, full_at) = fill_page(entries, limit)?;
    let position = full_at.unwrap_or(until);
    Ok(Some(FeedPage { sessions, cursor: identity.cursor(&[position]), more: position < last }))
}

pub(crate) fn changed_tenants(
    db: &Connection,
    identity: StoreIdentity,
    mut tenants: Vec<String>,
    after: &Cursor,
) -> Result<Option<ChangedTenants>> {
    let last = last_commit(db)?;
    let Some(after) = identity.commit_number(after, last) else { return Ok(None) };
    // After a long gap it is quicker to name them all, which is allowed.
    if last - after <= COMMITS_PER_PAGE {
        let sql = "SELECT DISTINCT tenant FROM commits CROSS JOIN sessions ON key = session
                   WHERE number > ?";
        let changed: Vec<String> = column(db, sql, [after])?;
        tenants.retain(|tenant| changed.contains(tenant));
    }
    Ok(Some(ChangedTenants { tenants, cursor: identity.cursor(&[last]) }))
}
