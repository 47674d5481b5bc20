//! The feed. Transactions commit out of the order of their stamps, so a place in it also lists
//! the earlier stamps that are still to come. A long transaction thus holds up nothing but itself.
//!
//! After a crash, PostgreSQL gives out again the ids of its last transactions that wrote nothing.
//! So a place never lies beyond the stamp of a write that is on disk.

use tokio_postgres::Row;

use super::database::Database;
use super::reads::listed;
use crate::feed::Identity;
use crate::{Changed, Changes, Cursor, Result, signed};

#[derive(Default)]
struct Place {
    /// No stamp from this one on has been read.
    horizon: i64,
    /// Earlier stamps, each with the last session read under it, or 0.
    pending: Vec<[i64; 2]>,
}

impl Place {
    fn read(identity: Identity, cursor: &Cursor) -> Option<Self> {
        let numbers = identity.place(cursor)?;
        Some(numbers.split_first().map_or_else(Self::default, |(&horizon, pending)| Self {
            horizon,
            pending: pending.as_chunks().0.to_vec(),
        }))
    }

    fn cursor(&self, identity: Identity) -> Cursor {
        identity.cursor(&[&[self.horizon], self.pending.as_flattened()].concat())
    }

    /// Just past everything that a statement could see.
    fn present(row: &Row) -> Result<Self> {
        let running: Vec<i64> = row.try_get("running")?;
        let pending = running.into_iter().map(|stamp| [stamp, 0]).collect();
        Ok(Self { horizon: row.try_get("horizon")?, pending })
    }

    fn back_to(mut self, horizon: i64) -> Self {
        self.pending.retain(|pending| pending[0] < horizon);
        Self { horizon, ..self }
    }

    /// Where a page that began here and stopped short of the present leaves off.
    fn after(self, [stamp, session]: [i64; 2], present: Self) -> Self {
        let passed_over = present.pending.into_iter().filter(|running| running[0] < stamp);
        let not_reached = self.pending.into_iter().filter(|pending| pending[0] > stamp);
        let pending = passed_over.chain([[stamp, session]]).chain(not_reached).collect();
        Self { horizon: self.horizon.max(stamp + 1), pending }
    }
}

pub async fn present_cursor(db: &Database, identity: Identity) -> Result<Cursor> {
    // Taking the lock is such a write.
    let sql = "SELECT stamp(pg_snapshot_xmax(snapshot)) AS horizon,
                      ARRAY(SELECT stamp(pg_snapshot_xip(snapshot))) AS running
               FROM pg_current_snapshot() AS snapshot, store FOR UPDATE OF store";
    Ok(Place::present(&db.row(sql, &[]).await?)?.cursor(identity))
}

pub async fn changes(
    db: &Database,
    identity: Identity,
    tenant: &str,
    after: &Cursor,
    limit: usize,
) -> Result<Option<Changes>> {
    let Some(from) = Place::read(identity, after) else { return Ok(None) };
    let rows = page(db, tenant, &from, limit.max(1)).await?;
    let last = &rows[rows.len() - 1];
    let present = Place::present(last)?;
    if from.horizon > present.horizon {
        return Ok(None);
    }
    let (place, more) = match last.try_get::<_, Option<i64>>("stamp")? {
        Some(stamp) if rows.len() >= limit => {
            (from.after([stamp, last.try_get("key")?], present), true)
        }
        Some(stamp) => (present.back_to(from.horizon.max(stamp + 1)), false),
        None => (present.back_to(from.horizon), false),
    };
    let sessions = rows.iter().filter_map(|row| changed(row).transpose()).collect::<Result<_>>()?;
    Ok(Some(Changes { sessions, cursor: place.cursor(identity), more }))
}

/// At least one row.
async fn page(db: &Database, tenant: &str, from: &Place, limit: usize) -> Result<Vec<Row>> {
    let (stamps, sessions): (Vec<i64>, Vec<i64>) =
        from.pending.iter().map(|&[stamp, session]| (stamp, session)).unzip();
    let sql = include_str!("statements/changes.sql");
    db.rows(sql, &[&tenant, &from.horizon, &stamps, &sessions, &signed(limit)]).await
}

fn changed(row: &Row) -> Result<Option<Changed>> {
    Ok(match (row.try_get("id")?, row.try_get::<_, Option<i64>>("version")?) {
        (None, _) => None,
        (Some(id), None) => Some(Changed::Deleted { id, tombstone: row.try_get("summary")? }),
        (Some(_), Some(_)) => Some(Changed::Listed(listed(row)?)),
    })
}
