//! The statements that read sessions and outages.

use std::cmp::Ordering;
use std::collections::HashMap;

use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use tokio_postgres::Row;

use super::batches::BatchStatement;
use super::database::Database;
use crate::{Head, Outage, ReadOutcome, Result, RulesId, SessionKey, SessionRow, to_i64};

/// Reads a row that starts with `key, version, to_move, time, summary`.
pub(crate) fn listed(row: &Row) -> Result<SessionRow> {
    let number = |index| row.try_get::<_, i64>(index);
    let (version, to_move) = (number(1)? as u64, Seats(number(2)? as u32));
    let head = Head { version, to_move, time: Timestamp(number(3)?) };
    Ok(SessionRow { key: SessionKey(number(0)?), head, summary: row.try_get(4)? })
}

/// PostgreSQL refuses text with a NUL in it, so no stored name has one.
pub(crate) fn is_storable_text(text: &str) -> bool {
    !text.contains('\0')
}

pub(crate) async fn session(db: &Database, id: &str) -> Result<ReadOutcome> {
    let sql = "SELECT key, CASE WHEN purge_at IS NOT NULL THEN summary END FROM sessions
               WHERE id = $1";
    // The session may be deleted between the two statements. A second attempt then finds its
    // tombstone.
    for _ in (0..2).filter(|_| is_storable_text(id)) {
        let Some(row) = db.rows(sql, &[&id]).await?.pop() else { break };
        let key = SessionKey(row.try_get(0)?);
        if let Some(tombstone) = row.try_get(1)? {
            return Ok(ReadOutcome::Deleted { tombstone });
        }
        if let Some(commits) = log(db, key, 0).await? {
            return Ok(ReadOutcome::Log { key, commits });
        }
    }
    Ok(ReadOutcome::Missing)
}

pub(crate) async fn log(
    db: &Database,
    key: SessionKey,
    after: u64,
) -> Result<Option<Vec<Vec<u8>>>> {
    Ok(db.column(include_str!("statements/log.sql"), &[&key.0, &to_i64(after)]).await?.pop())
}

pub(crate) async fn heads(db: &Database, keys: &[SessionKey]) -> Result<Vec<(SessionKey, u64)>> {
    let sql = "SELECT session, version FROM heads WHERE session = ANY ($1) AND version IS NOT NULL";
    let keys: Vec<i64> = keys.iter().map(|key| key.0).collect();
    let head = |row: &Row| Ok((SessionKey(row.try_get(0)?), row.try_get::<_, i64>(1)? as u64));
    db.rows(sql, &[&keys]).await?.iter().map(head).collect()
}

/// Reads the versions of a batch of sessions. A deleted session has none.
#[derive(Clone)]
pub(crate) struct Versions(pub Database);

impl BatchStatement for Versions {
    const IS_COMMIT: bool = false;

    type Input = SessionKey;
    type Output = Option<u64>;

    fn order(first: &SessionKey, second: &SessionKey) -> Ordering {
        first.cmp(second)
    }

    fn conflicts(_: &SessionKey, _: &SessionKey) -> bool {
        false
    }

    async fn run(&self, keys: &[SessionKey]) -> Result<Vec<Option<u64>>> {
        let found: HashMap<_, _> = heads(&self.0, keys).await?.into_iter().collect();
        Ok(keys.iter().map(|key| found.get(key).copied()).collect())
    }
}

pub(crate) async fn due(
    db: &Database,
    until: Timestamp,
    rules: &[RulesId],
    limit: usize,
) -> Result<Vec<String>> {
    let sql = "SELECT id FROM heads, LATERAL (
                   SELECT id, game, rules_version FROM sessions WHERE key = session LIMIT 1) AS it
               WHERE due <= $1 AND game || ' ' || rules_version = ANY ($2) ORDER BY due LIMIT $3";
    let rules: Vec<_> = rules.iter().map(|it| format!("{} {}", it.game, it.version)).collect();
    db.column(sql, &[&until.0, &rules, &to_i64(limit)]).await
}

pub(crate) async fn rules_in_use(db: &Database) -> Result<Vec<RulesId>> {
    db.rows(include_str!("statements/rules_in_use.sql"), &[]).await?.iter().map(rules_id).collect()
}

pub(crate) async fn outages(db: &Database, known: i64) -> Result<Vec<Outage>> {
    let sql = "SELECT game, rules_version, number, began_at, ended_at FROM outages
               WHERE number > $1 ORDER BY number";
    let outage = |row: &Row| {
        let (from, to) = (Timestamp(row.try_get(3)?), Timestamp(row.try_get(4)?));
        Ok(Outage { number: row.try_get(2)?, rules: rules_id(row)?, from, to })
    };
    db.rows(sql, &[&known]).await?.iter().map(outage).collect()
}

fn rules_id(row: &Row) -> Result<RulesId> {
    Ok(RulesId { game: row.try_get(0)?, version: row.try_get::<_, i64>(1)? as u32 })
}
