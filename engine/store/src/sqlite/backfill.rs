//! The statements that find outdated sessions, and complete them.

use rusqlite::{Connection, OptionalExtension, Result};

use super::damage::{UnlessDamaged, readable, text};
use super::millis;
use super::reads::{SESSION_ROW, listed};
use super::writer::Writer;
use super::writes::put_tags;
use crate::{Backfill, BackfillValues, OutdatedSession, SessionKey, StoreError, to_i64};

/// Leaves out those that cannot be read.
pub(crate) fn outdated(
    db: &Connection,
    (tenant, key): (&str, SessionKey),
    limit: usize,
) -> Result<Vec<OutdatedSession>> {
    let keys = |condition: &str| {
        let sql = format!(
            "SELECT key FROM sessions INDEXED BY sessions_outdated
             WHERE is_outdated AND purge_at IS NULL AND {condition} ORDER BY tenant, key LIMIT ?3"
        );
        readable::<i64>(db, &sql, (tenant, key, to_i64(limit)))
    };
    let mut find = db.prepare_cached(&format!(
        "SELECT {SESSION_ROW}, tenant FROM sessions LEFT JOIN heads ON session = key WHERE key = ?"
    ))?;
    let mut found = Vec::new();
    for key in keys("tenant = ?1 AND key > ?2")?.into_iter().chain(keys("tenant > ?1")?).take(limit)
    {
        let read = find.query_row([key], |row| {
            Ok(OutdatedSession { tenant: text(row, 10)?, row: listed(row)? })
        });
        found.extend(read.optional().unless_damaged()?.flatten());
    }
    Ok(found)
}

/// Each is a write of its own, so that a damaged session does not keep the others.
pub(super) async fn write_all(writer: &Writer, batch: Vec<Backfill>) -> crate::Result<()> {
    let writes = batch.into_iter().map(|it| writer.write(move |db| write(db, &it)));
    let outcomes = futures_util::future::join_all(writes).await;
    outcomes.into_iter().filter(|it| !it.as_ref().is_err_and(StoreError::is_damage)).collect()
}

fn write(db: &Connection, Backfill { row, values }: &Backfill) -> Result<()> {
    let Some(BackfillValues { created, head, listing, tags }) = values else {
        let sql = "UPDATE sessions SET is_outdated = 0 WHERE key = ?";
        return db.prepare_cached(sql)?.execute([row.key]).map(drop);
    };
    let ended = listing.ended(*head).map(millis);
    let updated = db
        .prepare_cached(
            "UPDATE sessions SET is_outdated = 0, summary = ?, create_time = ?, end_time = ?
             WHERE key = ? AND summary = ? AND (SELECT version FROM heads WHERE session = key) = ?",
        )?
        .execute((
            &listing.summary,
            created.0,
            ended,
            row.key,
            &row.summary,
            to_i64(head.version),
        ))?;
    if updated > 0 {
        let (turn_version, deadline) = (to_i64(head.turn_version), head.deadline.map(millis));
        db.prepare_cached(
            "UPDATE heads SET turn_version = ?, deadline = ?, to_answer = ?, checksum = ?
             WHERE session = ?",
        )?
        .execute((turn_version, deadline, head.to_answer.0, head.checksum, row.key))?;
        put_tags(db, row.key, tags)?;
    }
    Ok(())
}
