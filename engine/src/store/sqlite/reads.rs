//! The statements that read the store.

use std::fmt::Write;

use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, Result, params_from_iter};

use super::WITH_LOG;
use crate::rules::Seats;
use crate::store::{Hash, Head, Listed, Query, SessionKey, Stored};
use crate::time::Timestamp;

pub fn session(db: &Connection, id: &str) -> Result<Stored> {
    let found: Option<(i64, Option<Vec<u8>>)> = db
        .prepare_cached(
            "SELECT key, iif(purge_at IS NULL, NULL, summary) FROM sessions WHERE id = ?",
        )?
        .query_row([id], |row| row.try_into())
        .optional()?;
    Ok(match found {
        None => Stored::Missing,
        Some((_, Some(tombstone))) => Stored::Deleted { tombstone },
        Some((key, None)) => {
            let sql = format!("{WITH_LOG} SELECT data FROM log ORDER BY number");
            let mut log = db.prepare_cached(&sql)?;
            let commits = log.query_map([key], |row| row.get(0))?.collect::<Result<_>>()?;
            Stored::Log { key: SessionKey(key), commits }
        }
    })
}

pub fn created_by(db: &Connection, request: Hash) -> Result<Option<String>> {
    db.prepare_cached("SELECT id FROM sessions WHERE request = ?")?
        .query_row([request], |row| row.get(0))
        .optional()
}

pub fn list(db: &Connection, query: &Query) -> Result<Vec<Listed>> {
    // A tag narrows the search most, so the first one drives it. CROSS JOIN fixes that order.
    let (source, key) = match query.tags.first() {
        Some(_) => ("tags AS tag0 CROSS JOIN sessions ON key = tag0.session", "tag0.session"),
        None => ("sessions", "key"),
    };
    let mut sql = format!(
        "SELECT key, version, to_move, time, summary FROM {source}
         CROSS JOIN heads ON heads.session = key"
    );
    for index in 1..query.tags.len() {
        _ = write!(sql, " CROSS JOIN tags AS tag{index} ON tag{index}.session = key");
    }
    _ = write!(sql, " WHERE public AND tenant = ? AND {key} < ?");
    let before = query.before.map_or(i64::MAX, |key| key.0);
    let mut values: Vec<Value> = vec![query.tenant.clone().into(), before.into()];
    if let Some(game) = &query.game {
        sql.push_str(" AND game = ?");
        values.push(game.clone().into());
    }
    if let Some(status) = query.status {
        sql.push_str(" AND status = ?");
        values.push((status as u8).into());
    }
    for (index, tag) in query.tags.iter().enumerate() {
        _ = write!(sql, " AND tag{index}.hash = ?");
        values.push(tag.hash.to_vec().into());
        if tag.to_move {
            _ = write!(sql, " AND tag{index}.seats & to_move");
        }
    }
    _ = write!(sql, " ORDER BY {key} DESC LIMIT ?");
    values.push((query.limit as i64).into());

    let mut statement = db.prepare_cached(&sql)?;
    let rows = statement.query_map(params_from_iter(values), |row| {
        let (key, version, to_move, time, summary): (_, i64, _, _, _) = row.try_into()?;
        let head = Head { version: version as u64, to_move: Seats(to_move), time: Timestamp(time) };
        Ok(Listed { key: SessionKey(key), head, summary })
    })?;
    rows.collect()
}
