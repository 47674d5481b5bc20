//! The SQLite queries that `list_query` uses to list sessions.

use std::cmp::Reverse;

use async_trait::async_trait;
use parlor_core::rules::Seats;
use rusqlite::{Connection, OptionalExtension, Row, ToSql};

use super::SqliteStore;
use super::damage::UnlessDamaged;
use super::reads::{SESSION_ROW, column, listed};
use crate::list_query::{IndexPrefix, Indexes, NOT_ENDED, Set, Sort};
use crate::query::UNRANKED;
use crate::{Position, Query, Range, Result, SeatFilter, SessionKey, SessionRow, to_i64};

#[async_trait]
impl Indexes for SqliteStore {
    async fn positions(
        &self,
        set: &Set,
        sort: Sort,
        range: Range,
        count: usize,
    ) -> Result<Vec<Position>> {
        let set = set.clone();
        let read = move |db: &Connection| match positions(db, &set, sort, range, count) {
            // Only the order of keys can do without its index.
            found if sort == Sort::Key => {
                found.unless_damaged()?.map_or_else(|| all_keys(db, range, count), Ok)
            }
            found => found,
        };
        self.readers.read(read).await
    }

    async fn count_open(&self, set: &Set, max: usize) -> Result<usize> {
        let set = set.clone();
        let read = move |db: &Connection| {
            let (tables, condition, _) = source(&set, Sort::Head(""));
            let sql =
                format!("SELECT count(*) FROM (SELECT 1 FROM {tables} WHERE {condition} LIMIT ?5)");
            let mut left = to_i64(max);
            for mut params in parts(&set) {
                params.push(&left);
                left -= column::<i64>(db, &sql, &*params)?.pop().unwrap_or(0);
            }
            Ok(max - left as usize)
        };
        self.readers.read(read).await
    }

    async fn matching(&self, query: &Query, keys: Vec<i64>) -> Result<Vec<SessionRow>> {
        let mut query = query.clone();
        let read = move |db: &Connection| {
            let mut rows = Vec::new();
            for key in keys {
                if let Some(row) = check(db, &query, key).unless_damaged()?.flatten() {
                    query.make_room_for(rows.push_mut(row));
                }
                if query.is_full() {
                    break;
                }
            }
            Ok(rows)
        };
        self.readers.read(read).await
    }
}

/// The index that holds a set, the condition for one of its [`parts`], and the column of the key.
fn source(set: &Set, sort: Sort) -> (String, String, &'static str) {
    match set {
        Set::Prefixes { .. } => {
            let index = if let Sort::Column(time) = sort { time } else { "kind" };
            let condition =
                "tenant = ?1 AND status = ?2 AND public = ?3 AND game = ?4 AND purge_at IS NULL";
            (format!("sessions INDEXED BY sessions_by_{index}"), condition.into(), "key")
        }
        Set::Tag(_) => {
            let by = |time| format!("tags INDEXED BY tags_by_{time}");
            let (index, condition) = match sort {
                Sort::Key => ("tags".into(), "hash = ?1".into()),
                Sort::Column(time) => (by(time), "hash = ?1".into()),
                Sort::Head(_) => (by("end_time"), format!("hash = ?1 AND end_time = {NOT_ENDED}")),
            };
            (index, condition, "tags.session")
        }
    }
}

/// The first four parameters for each stretch of the index that the set takes up.
fn parts(set: &Set) -> Vec<Vec<&dyn ToSql>> {
    const STATUSES: &[u8; 5] = &[0, 1, 2, 3, 4];
    match set {
        Set::Tag(hash) => vec![vec![hash, &0, &0, &0]],
        Set::Prefixes { tenant, prefixes, .. } => (prefixes.iter())
            .map(|IndexPrefix { status, public, game }| -> Vec<&dyn ToSql> {
                vec![tenant, &STATUSES[*status as usize], public, game]
            })
            .collect(),
    }
}

fn positions(
    db: &Connection,
    set: &Set,
    sort: Sort,
    range: Range,
    count: usize,
) -> rusqlite::Result<Vec<Position>> {
    let (index, condition, key) = source(set, sort);
    let ranked = |rank: &str, join: &str| {
        format!(
            "SELECT {rank}, {key} FROM {index} {join}
             WHERE {condition} AND ({rank}, {key}) < (?5, ?6) AND {rank} >= ?7
             ORDER BY 1 DESC, 2 DESC LIMIT ?8"
        )
    };
    let mut statement = db.prepare_cached(&match sort {
        Sort::Key => format!(
            "SELECT {UNRANKED}, {key} FROM {index} WHERE {condition} AND {key} < ?6
             ORDER BY 2 DESC LIMIT ?8"
        ),
        Sort::Column(time) => ranked(time, ""),
        Sort::Head(rank) => ranked(rank, &format!("CROSS JOIN heads ON heads.session = {key}")),
    })?;
    let below = if sort == Sort::Key { range.keys_below() } else { range.below.key.0 };
    let mut found: Vec<Position> = Vec::new();
    for part in parts(set) {
        // Once there are enough, a later part matters only where it is higher.
        let lowest = found.get(count - 1).map_or(range.lowest_rank, |last| last.rank);
        let params = [&part[..], &[&range.below.rank, &below, &lowest, &to_i64(count)]];
        let position = |row: &Row| Ok(Position { rank: row.get(0)?, key: SessionKey(row.get(1)?) });
        for position in statement.query_map(&*params.concat(), position)? {
            found.push(position?);
        }
        found.sort_by_key(|&position| Reverse(position));
        found.truncate(count);
    }
    Ok(found)
}

/// Stands in for a damaged index. This is slow, but every session is checked against the filters.
fn all_keys(db: &Connection, range: Range, count: usize) -> rusqlite::Result<Vec<Position>> {
    let sql = "SELECT seq FROM sqlite_sequence WHERE name = 'sessions'";
    let last = column(db, sql, [])?.pop().unwrap_or(0).min(range.keys_below() - 1);
    Ok((1..=last).rev().take(count).map(|key| Position::of_key(SessionKey(key))).collect())
}

fn check(db: &Connection, query: &Query, key: i64) -> rusqlite::Result<Option<SessionRow>> {
    let mut seats = Vec::new();
    for tag in &query.tags {
        let sql = "SELECT seats FROM tags WHERE hash = ? AND session = ?";
        // If the tag cannot be read, the session's summary decides.
        match column::<u32>(db, sql, (tag.hash, key)).unless_damaged()?.as_deref() {
            Some([]) => return Ok(None),
            Some(&[held]) if tag.seats != SeatFilter::Ignored => seats.push((tag.seats, held)),
            _ => {}
        }
    }
    let statuses: u8 = query.statuses.iter().map(|&status| 1 << status as u8).sum();
    let row = db
        .prepare_cached(&format!(
            "SELECT {SESSION_ROW} FROM sessions CROSS JOIN heads ON session = key
             WHERE key = ? AND purge_at IS NULL AND tenant = ? AND (public OR NOT ?)
               AND game = coalesce(?, game) AND (1 << status) & ?"
        ))?
        .query_row((key, &query.tenant, query.public_only, &query.game, statuses), listed)
        .optional()?;
    Ok(row.filter(|row| seats.iter().all(|&(filter, held)| filter.accepts(Seats(held), &row.head))))
}
