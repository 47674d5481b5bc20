//! The feed of changed sessions, on PostgreSQL.
//!
//! The feed is ordered by stamp, which is a transaction's id plus a constant. Transactions do not
//! commit in that order, so a position in the feed also lists the earlier stamps that were still
//! uncommitted. A long transaction therefore does not delay the others.
//!
//! After a crash, PostgreSQL reuses the ids of its last transactions that wrote nothing. A position
//! must therefore never lie beyond the stamp of a write that is on disk.
//!
//! After a restore or a failover, stamps go on in a new epoch, above all earlier ones. So a position
//! from an epoch that the store knows stays good. One from an epoch that was lost says nothing about
//! what has been read, and the feed starts again from its beginning.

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
    /// The epoch in which it was made. It comes last in a cursor, where release 1 passes over it.
    epoch: Option<i64>,
}

impl FeedPosition {
    fn read(identity: StoreIdentity, cursor: &Cursor) -> Option<Self> {
        let numbers = identity.position(cursor)?;
        Some(numbers.split_first().map_or_else(Self::default, |(&horizon, rest)| {
            let (pending, epoch) = rest.as_chunks();
            Self { horizon, pending: pending.to_vec(), epoch: epoch.first().copied() }
        }))
    }

    fn cursor(&self, identity: StoreIdentity) -> Cursor {
        identity
            .cursor(&[&[self.horizon], self.pending.as_flattened(), self.epoch.as_slice()].concat())
    }

    /// The position just after everything that was visible to the statement which returned `row`.
    fn current(row: &Row) -> Result<Self> {
        let running: Vec<i64> = row.try_get("running")?;
        let pending = running.into_iter().map(|stamp| [stamp, 0]).collect();
        Ok(Self { horizon: row.try_get("horizon")?, pending, epoch: row.try_get("epoch")? })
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
        Self { horizon: self.horizon.max(stamp + 1), pending, epoch: current.epoch }
    }
}

pub(crate) async fn current_cursor(db: &Database, identity: StoreIdentity) -> Result<Cursor> {
    // `FOR UPDATE` makes this transaction write to disk, so a crash cannot cause the ids before it
    // to be reused.
    let sql = "SELECT stamp(pg_snapshot_xmax(snapshot)) AS horizon,
                      ARRAY(SELECT stamp(pg_snapshot_xip(snapshot))) AS running, epoch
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
    let Some(mut from) = FeedPosition::read(identity, after) else { return Ok(None) };
    let mut rows = page(db, tenant, &from, limit.max(1)).await?;
    let is_from_lost_history = !rows[0].try_get::<_, bool>("knows_epoch")?
        || from.horizon > FeedPosition::current(&rows[0])?.horizon;
    if is_from_lost_history {
        tracing::warn!(tenant, "a feed starts again, as its cursor is from history that was lost");
        from = FeedPosition::default();
        rows = page(db, tenant, &from, limit.max(1)).await?;
    }
    let last = &rows[rows.len() - 1];
    let current = FeedPosition::current(last)?;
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
    let sql = concat!(
        "SELECT changed.*, epoch FROM store, (",
        include_str!("statements/changed_tenants.sql"),
        ") AS changed"
    );
    let row = db.row(sql, &[&tenants, &from.horizon, &pending]).await?;
    let current = FeedPosition::current(&row)?;
    let is_comparable = from.horizon <= current.horizon
        && from.epoch.is_none_or(|epoch| Some(epoch) == current.epoch);
    let tenants = if is_comparable { row.try_get("tenants")? } else { tenants.to_vec() };
    Ok(Some(ChangedTenants { tenants, cursor: current.cursor(identity) }))
}

/// Reads a page. There is always at least one row, which carries the statement's snapshot.
async fn page(db: &Database, tenant: &str, from: &FeedPosition, limit: usize) -> Result<Vec<Row>> {
    let (stamps, sessions): (Vec<i64>, Vec<i64>) =
        from.pending.iter().map(|&[stamp, session]| (stamp, session)).unzip();
    let sql = include_str!("statements/changes.sql");
    let (limit, bytes) = (to_i64(limit), to_i64(PAGE_BYTES));
    db.rows(sql, &[&tenant, &from.horizon, &stamps, &sessions, &limit, &bytes, &from.epoch]).await
}

fn changed(row: &Row) -> Result<Option<FeedEntry>> {
    Ok(match (row.try_get("id")?, row.try_get::<_, Option<i64>>("version")?) {
        (None, _) => None,
        (Some(id), None) => Some(FeedEntry::Deleted { id, tombstone: row.try_get("summary")? }),
        (Some(_), Some(_)) => Some(FeedEntry::Listed(listed(row)?)),
    })
}
