//! The statements that find outdated sessions, and complete them.

use rusqlite::{Connection, OptionalExtension, Result};

use super::damage::{UnlessDamaged, readable, text};
use super::millis;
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
    let mut find = db.prepare_cached(
        "SELECT tenant, id, coalesce(version, 0), coalesce(revision, 0)
         FROM sessions LEFT JOIN heads ON session = key WHERE key = ?",
    )?;
    let mut found = Vec::new();
    for key in keys("tenant = ?1 AND key > ?2")?.into_iter().chain(keys("tenant > ?1")?).take(limit)
    {
        let read = find.query_row([key], |row| {
            let (tenant, id, version) =
                (text(row, 0)?, text(row, 1)?, row.get::<_, i64>(2)? as u64);
            Ok(OutdatedSession { tenant, key: SessionKey(key), id, version, revision: row.get(3)? })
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

fn write(db: &Connection, Backfill { session, values }: &Backfill) -> Result<()> {
    let OutdatedSession { key, version, revision, .. } = *session;
    if let Some(BackfillValues { created, head, listing, tags }) = values {
        let sql = "UPDATE heads SET turn_version = ?, deadline = ?, to_answer = ?, checksum = ?
                   WHERE session = ? AND version = ? AND revision = ?";
        let updated = db.prepare_cached(sql)?.execute((
            to_i64(head.turn_version),
            head.deadline.map(millis),
            head.to_answer.0,
            head.checksum,
            key,
            to_i64(version),
            revision,
        ))?;
        if updated == 0 {
            return Ok(());
        }
        let sql = "UPDATE sessions SET summary = ?, create_time = ?, end_time = ? WHERE key = ?";
        let ended = listing.ended(*head).map(millis);
        db.prepare_cached(sql)?.execute((&listing.summary, created.0, ended, key))?;
        put_tags(db, key, tags)?;
    }
    db.prepare_cached("UPDATE sessions SET is_outdated = 0 WHERE key = ?")?.execute([key]).map(drop)
}
