//! The statements that find sessions, and read their heads.

use std::cmp::Ordering;
use std::collections::HashMap;

use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use tokio_postgres::Row;

use super::batches::BatchStatement;
use super::database::Database;
use crate::{Head, Result, Revision, RulesId, SessionKey, SessionRow, to_i64};

/// Reads a row that starts with `key, id, version, to_move, time, checksum, summary, turn_version, deadline,
/// to_answer`. A head that is missing or out of range gets values that fail its checksum.
pub(crate) fn listed(row: &Row) -> Result<SessionRow> {
    let number = |index| row.try_get::<_, Option<i64>>(index);
    let seats = |seats: Option<i64>| Seats(seats.unwrap_or(0).try_into().unwrap_or(u32::MAX));
    let head = Head {
        version: number(2)?.unwrap_or(0) as u64,
        to_move: seats(number(3)?),
        time: Timestamp(number(4)?.unwrap_or(0)),
        turn_version: number(7)?.unwrap_or(0) as u64,
        deadline: number(8)?.map(Timestamp),
        to_answer: seats(number(9)?),
        checksum: number(5)?.map(|checksum| checksum as u32),
    };
    let (key, id) = (SessionKey(row.try_get(0)?), row.try_get(1)?);
    Ok(SessionRow { key, id, head, summary: row.try_get(6)? })
}

/// PostgreSQL refuses text with a NUL in it, so no stored name has one.
pub(crate) fn is_storable_text(text: &str) -> bool {
    !text.contains('\0')
}

pub(crate) async fn heads(db: &Database, keys: &[SessionKey]) -> Result<Vec<(SessionKey, u64)>> {
    let sql = "SELECT session, version FROM heads WHERE session = ANY ($1) AND version IS NOT NULL";
    let keys: Vec<i64> = keys.iter().map(|key| key.0).collect();
    let head = |row: &Row| Ok((SessionKey(row.try_get(0)?), row.try_get::<_, i64>(1)? as u64));
    db.rows(sql, &[&keys]).await?.iter().map(head).collect()
}

/// Reads the versions and revisions of a batch of sessions. A deleted session has none.
#[derive(Clone)]
pub(crate) struct Versions(pub Database);

impl BatchStatement for Versions {
    const IS_COMMIT: bool = false;

    type Input = SessionKey;
    type Output = Option<(u64, Revision)>;

    fn order(first: &SessionKey, second: &SessionKey) -> Ordering {
        first.cmp(second)
    }

    fn conflicts(_: &SessionKey, _: &SessionKey) -> bool {
        false
    }

    async fn run(&self, keys: &[SessionKey]) -> Result<Vec<Self::Output>> {
        let sql = "SELECT session, version, revision FROM heads
                   WHERE session = ANY ($1) AND version IS NOT NULL";
        let keys: Vec<i64> = keys.iter().map(|key| key.0).collect();
        let mut found = HashMap::<i64, _>::new();
        for row in self.0.rows(sql, &[&keys]).await? {
            let (version, revision): (i64, i64) = (row.try_get(1)?, row.try_get(2)?);
            found.insert(row.try_get(0)?, (version as u64, revision as Revision));
        }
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

pub(crate) fn rules_id(row: &Row) -> Result<RulesId> {
    Ok(RulesId { game: row.try_get(0)?, version: row.try_get::<_, i64>(1)? as u32 })
}
