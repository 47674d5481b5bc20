//! The statements that read the store. Those that serve many sessions leave out what is damaged.

use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Result, Row};

use super::damage::{UnlessDamaged, bytes, readable, text};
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

/// The columns that [`listed`] reads.
pub(crate) const SESSION_ROW: &str = "key, id, heads.version, to_move, time, checksum, summary, \
                                      turn_version, deadline, to_answer";

/// Reads a row that starts with [`SESSION_ROW`]. A head that is missing or out of range gets values that
/// fail its checksum.
pub(crate) fn listed(row: &Row) -> Result<SessionRow> {
    let number = |index| row.get::<_, Option<i64>>(index);
    let seats = |seats: i64| Seats(seats.try_into().unwrap_or(u32::MAX));
    let [turn_version, deadline, to_answer] = [7, 8, 9].map(|index| number(index).ok().flatten());
    let head = match (number(2), number(3), number(4), number(5)) {
        (Ok(Some(version)), Ok(Some(to_move)), Ok(Some(time)), Ok(checksum)) => Head {
            version: version as u64,
            to_move: seats(to_move),
            time: Timestamp(time),
            turn_version: turn_version.unwrap_or(0) as u64,
            deadline: deadline.map(Timestamp),
            to_answer: seats(to_answer.unwrap_or(0)),
            checksum: checksum.map(|checksum| checksum as u32),
        },
        _ => Head::DAMAGED,
    };
    let (key, id) = (SessionKey(row.get(0)?), text(row, 1)?);
    Ok(SessionRow { key, id, head, summary: bytes(row, 6)? })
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
    let read = |heads: &str| {
        let (mut ids, sql) = (Vec::new(), format!("SELECT session FROM {heads}"));
        let mut keys = db.prepare_cached(&sql)?;
        let mut keys = keys.query_map([until.0], |row| row.get::<_, i64>(0))?;
        let mut find =
            db.prepare_cached("SELECT game, rules_version, id FROM sessions WHERE key = ?")?;
        while ids.len() < limit
            && let Some(key) = keys.next()
        {
            let Some(key) = key.unless_damaged()? else { return Ok((ids, false)) };
            let id = |row: &Row| rules.contains(&rules_id(row)?).then(|| row.get(2)).transpose();
            ids.extend(find.query_row([key], id).optional().unless_damaged()?.flatten().flatten());
        }
        Ok((ids, true))
    };
    match read("heads WHERE due <= ? ORDER BY due")? {
        (ids, true) => Ok(ids),
        _ => read("heads NOT INDEXED WHERE due <= ?").map(|(ids, _)| ids),
    }
}

pub(crate) fn ended_before(db: &Connection, time: Timestamp, limit: usize) -> Result<Vec<String>> {
    let mut keys =
        db.prepare_cached("SELECT key FROM sessions WHERE ended_at < ? ORDER BY ended_at")?;
    let keys = keys.query_map([time.0], |row| row.get::<_, i64>(0))?;
    let id_of = |key| Ok(readable(db, "SELECT id FROM sessions WHERE key = ?", [key])?.pop());
    keys.filter_map(|key| key.and_then(id_of).unless_damaged().map(Option::flatten).transpose())
        .take(limit)
        .collect()
}

pub(crate) fn open_sessions(db: &Connection, tenant: &str) -> Result<u64> {
    let sql =
        "SELECT count(*) FROM sessions WHERE tenant = ? AND status IN (1, 2) AND purge_at IS NULL";
    Ok(readable(db, sql, [tenant])?.pop().map_or(0, i64::unsigned_abs))
}

pub(crate) fn stored_bytes(db: &Connection, tenant: &str) -> Result<u64> {
    let sql = "SELECT max(bytes, 0) FROM usage WHERE tenant = ?";
    Ok(readable(db, sql, [tenant])?.pop().map_or(0, i64::unsigned_abs))
}

pub(crate) fn recent(db: &Connection, rules: &RulesId, limit: usize) -> Result<Vec<String>> {
    let sql = "SELECT id FROM sessions WHERE game = ? AND rules_version = ? AND purge_at IS NULL
               ORDER BY key DESC LIMIT ?";
    readable(db, sql, (&rules.game, rules.version, to_i64(limit)))
}

/// If the index is damaged, this returns all rules that were ever served.
pub(crate) fn rules_in_use(db: &Connection) -> Result<Vec<RulesId>> {
    if let Some(rules) = rules_in_index(db).unless_damaged()? {
        return Ok(rules);
    }
    let sql = "SELECT game, rules_version FROM heartbeats WHERE game <> '' ORDER BY 1, 2";
    db.prepare_cached(sql)?.query_map([], rules_id)?.collect()
}

/// Lists the distinct games and versions. It jumps from each value in the index to the next,
/// instead of reading every session.
fn rules_in_index(db: &Connection) -> Result<Vec<RulesId>> {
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
        // A damaged index may lead back to where it has been.
        found = found.filter(|next| *next > rules);
        all.push(rules);
    }
    Ok(all)
}

pub(crate) fn rules_id(row: &Row) -> Result<RulesId> {
    Ok(RulesId { game: row.get(0)?, version: row.get(1)? })
}

pub(crate) fn last_commit(db: &Connection) -> Result<i64> {
    let mut last = readable(db, "SELECT coalesce(max(number), 0) FROM commits", [])?;
    if last.is_empty() {
        last = column(db, "SELECT coalesce(max(last_commit), 0) FROM heads", [])?;
    }
    Ok(last.pop().unwrap_or(0))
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
    let mut statement = db.prepare_cached(&format!(
        "SELECT {SESSION_ROW}, number FROM commits
         CROSS JOIN heads ON heads.session = commits.session AND last_commit = number
         CROSS JOIN sessions ON key = heads.session
         WHERE number > ? AND number <= ? AND tenant = ? ORDER BY number",
    ))?;
    let entry = |row: &Row| {
        let changed = match row.get::<_, Option<i64>>(2) {
            Ok(None) => FeedEntry::Deleted { id: text(row, 1)?, tombstone: bytes(row, 6)? },
            _ => FeedEntry::Listed(listed(row)?),
        };
        Ok((row.get(10)?, changed))
    };
    let page = fill_page(statement.query_map((after, until, tenant), entry)?, limit);
    let (sessions, full_at) = match page.unless_damaged()? {
        Some(page) => page,
        // A corrupt page ends a scan, so each commit is looked up by itself.
        None => {
            let look_up = |before: i64| {
                let found = statement.query_row((before, before + 1, tenant), entry).optional();
                found.unless_damaged().map(Option::flatten).transpose()
            };
            fill_page((after..until).filter_map(look_up), limit)?
        }
    };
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
        if let Some(changed) = column::<String>(db, sql, [after]).unless_damaged()? {
            tenants.retain(|tenant| changed.contains(tenant));
        }
    }
    Ok(Some(ChangedTenants { tenants, cursor: identity.cursor(&[last]) }))
}
