//! The statements that find outdated sessions, and complete them.

use tokio_postgres::Row;

use super::database::Database;
use super::writes::{column_of, millis};
use crate::{Backfill, OutdatedSession, Result, Revision, SessionKey, to_i64};

pub(crate) async fn outdated(
    db: &Database,
    (tenant, key): (&str, SessionKey),
    limit: usize,
) -> Result<Vec<OutdatedSession>> {
    let sql = include_str!("statements/outdated.sql");
    let read = |row: &Row| {
        Ok(OutdatedSession {
            tenant: row.try_get(0)?,
            key: SessionKey(row.try_get(1)?),
            id: row.try_get(2)?,
            version: row.try_get::<_, i64>(3)? as u64,
            revision: row.try_get::<_, i64>(4)? as Revision,
        })
    };
    db.rows(sql, &[&tenant, &key.0, &to_i64(limit)]).await?.iter().map(read).collect()
}

pub(crate) async fn write(db: &Database, mut batch: Vec<Backfill>) -> Result<()> {
    batch.sort_by_key(|it| it.session.key);
    let values = column_of(&batch, |it| it.values.as_ref());
    let tags = batch.iter().flat_map(|Backfill { session, values }| {
        values.iter().flat_map(|it| &it.tags).map(|tag| (session.key.0, tag))
    });
    let tags: Vec<_> = tags.collect();
    db.rows(
        include_str!("statements/backfill.sql"),
        &[
            &column_of(&batch, |it| it.session.key.0),
            &column_of(&batch, |it| it.session.version as i64),
            &column_of(&batch, |it| i64::from(it.session.revision)),
            &column_of(&values, |it| it.map(|it| &it.listing.summary)),
            &column_of(&values, |it| it.map(|it| it.created.0)),
            &column_of(&values, |it| millis(it.and_then(|it| it.listing.ended(it.head)))),
            &column_of(&values, |it| it.map(|it| to_i64(it.head.turn_version))),
            &column_of(&values, |it| millis(it.and_then(|it| it.head.deadline))),
            &column_of(&values, |it| it.map(|it| i64::from(it.head.to_answer.0))),
            &column_of(&values, |it| it.and_then(|it| it.head.checksum).map(i64::from)),
            &column_of(&tags, |(key, _)| key),
            &column_of(&tags, |(_, tag)| &tag.hash[..]),
            &column_of(&tags, |(_, tag)| i64::from(tag.seats.0)),
        ],
    )
    .await
    .map(drop)
}
