//! The feed of changed sessions, on PostgreSQL.
//!
//! The feed is ordered by stamp, which is a transaction's id plus a constant. Transactions do not
//! commit in that order, so a position in the feed also lists the earlier stamps that were still
//! uncommitted. A long transaction therefore does not delay the others.
//!
//! After a crash, PostgreSQL reuses the ids of its last transactions that wrote nothing. A position
//! must therefore never lie beyond the stamp of a write that is on disk.

use tokio_postgres::Row;

use super::database::Database;
use super::reads::listed;
use crate::feed::{PAGE_BYTES, StoreIdentity};
use crate::{ChangedTenants, Cursor, FeedEntry, FeedPage, Result, to_i64};

#[derive(Default)]
struct FeedPosition {
    /// No stamp from this one on has been read.
    horizon: i64,
    /// The stamps below the horizon that are not completely read. Each is paired with the key of
    /// the last session that was read under it, or 0.
    pending: Vec<[i64; 2]>,
}

impl FeedPosition {
    fn read(identity: StoreIdentity, cursor: &Cursor) -> Option<Self> {
        let numbers = identity.position(cursor)?;
        Some(numbers.split_first().map_or_else(Self::default, |(&horizon, pending)| Self {
            horizon,
            pending: pending.as_chunks().0.to_vec(),
        }))
    }

    fn cursor(&self, identity: StoreIdentity) -> Cursor {
        identity.cursor(&[&[self.horizon], self.pending.as_flattened()].concat())
    }

    /// The position just after everything that was visible to the statement which returned `row`.
    fn current(row: &Row) -> Result<Self> {
        let running: Vec<i64> = row.try_get("running")?;
        let pending = running.into_iter().map(|stamp| [stamp, 0]).collect();
        Ok(Self { horizon: row.try_get("horizon")?, pending })
    }

    fn rewind_to(mut self, horizon: i64) -> Self {
        self.pending.retain(|pending| pending[0] < horizon);
        Self { horizon, ..self }
    }

    /// The position after a full page that started at `self`, and whose last row had this stamp and
    /// session.
    fn after(self, [stamp, session]: [i64; 2], current: Self) -> Self {
        let passed_over = current.pending.into_iter().filter(|running| running[0] < stamp);
        let not_reached = self.pending.into_iter().filter(|pending| pending[0] > stamp);
        let pending = passed_over.chain([[stamp, session]]).chain(not_reached).collect();
        Self { horizon: self.horizon.max(stamp + 1), pending }
    }
}

pub(crate) async fn current_cursor(db: &Database, identity: StoreIdentity) -> Result<Cursor> {
    // `FOR UPDATE` makes this transaction write to disk, so a crash cannot cause the ids before it
    // to be reused.
    let sql = "SELECT stamp(pg_snapshot_xmax(snapshot)) AS horizon,
                      ARRAY(SELECT stamp(pg_snapshot_xip(snapshot))) AS running
               FROM pg_current_snapshot() AS snapshot, store FOR UPDATE OF store";
    Ok(FeedPosition::current(&db.row(sql, &[]).await?)?.cursor(identity))
}

pub(crate) async fn changes(
    db: &Database,
    identity: StoreIdentity,
    tenant: &str,
    after: &Cursor,
    limit: usize,
) -> Result<Option<FeedPage>> {
    let Some(from) = FeedPosition::read(identity, after) else { return Ok(None) };
    let rows = page(db, tenant, &from, limit.max(1)).await?;
    let last = &rows[rows.len() - 1];
    let current = FeedPosition::current(last)?;
    if from.horizon > current.horizon {
        return Ok(None);
    }
    let (position, more) = match last.try_get::<_, Option<i64>>("stamp")? {
        Some(stamp)
            if rows.len() >= limit || last.try_get::<_, i64>("bytes")? >= to_i64(PAGE_BYTES) =>
        {
            (from.after([stamp, last.try_get("key")?], current), true)
        }
        Some(stamp) => (current.rewind_to(from.horizon.max(stamp + 1)), false),
        None => (current.rewind_to(from.horizon), false),
    };
    let sessions = rows.iter().filter_map(|row| changed(row).transpose()).collect::<Result<_>>()?;
    Ok(Some(FeedPage { sessions, cursor: position.cursor(identity), more }))
}

/// The cursor that this returns may lie beyond what is on disk, so it must not outlive a crash.
pub(crate) async fn changed_tenants(
    db: &Database,
    identity: StoreIdentity,
    tenants: &[String],
    after: &Cursor,
) -> Result<Option<ChangedTenants>> {
    let Some(from) = FeedPosition::read(identity, after) else { return Ok(None) };
    let pending: Vec<i64> = from.pending.iter().map(|&[stamp, _]| stamp).collect();
    let sql = include_str!("statements/changed_tenants.sql");
    let row = db.row(sql, &[&tenants, &from.horizon, &pending]).await?;
    let (tenants, current) = (row.try_get("tenants")?, FeedPosition::current(&row)?);
    let changed = ChangedTenants { tenants, cursor: current.cursor(identity) };
    Ok((from.horizon <= current.horizon).then_some(changed))
}

/// Reads a page. There is always at least one row, which carries the statement's snapshot.
async fn page(db: &Database, tenant: &str, from: &FeedPosition, limit: usize) -> Result<Vec<Row>> {
    let (stamps, sessions): (Vec<i64>, Vec<i64>) =
        from.pending.iter().map(|&[stamp, session]| (stamp, session)).unzip();
    let sql = include_str!("statements/changes.sql");
    db.rows(sql, &[&tenant, &from.horizon, &stamps, &sessions, &to_i64(limit), &to_i64(PAGE_BYTES)])
        .await
}

fn changed(row: &Row) -> Result<Option<FeedEntry>> {
    Ok(match (row.try_get("id")?, row.try_get::<_, Option<i64>>("version")?) {
        (None, _) => None,
        (Some(id), None) => Some(FeedEntry::Deleted { id, tombstone: row.try_get("summary")? }),
        (Some(_), Some(_)) => Some(FeedEntry::Listed(listed(row)?)),
    })
}
