//! Brings a SQLite file to the newest format.

mod intake_row;
mod retire_intake;

use anyhow::{Context, Result, bail};
pub(super) use retire_intake::faults as intake_faults;
use rusqlite::Connection;

/// The format's version is the number of these that have run. A released one must never change.
const MIGRATIONS: &[fn(&Connection) -> Result<()>] =
    &[|db| Ok(db.execute_batch(include_str!("1_sessions.sql"))?), to_format_2];

pub(super) const NEWEST_FORMAT: usize = MIGRATIONS.len();

fn to_format_2(db: &Connection) -> Result<()> {
    let losses = retire_intake::run(db)?;
    db.execute_batch(include_str!("2_snapshots.sql"))?;
    losses.mark(db)?;
    db.execute_batch(include_str!("2_usage.sql"))?;
    db.execute_batch(include_str!("2_lists.sql"))?;
    db.execute_batch(include_str!("2_erasure.sql"))?;
    db.execute_batch(include_str!("2_pools.sql"))?;
    Ok(())
}

/// "PRLR", in the file's header.
const APPLICATION_ID: i32 = 0x5052_4C52;

/// Refuses a file that another program made, or that is too new.
pub(crate) fn format_version(connection: &Connection) -> Result<usize> {
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i32>(0));
    let is_empty = number("SELECT count(*) FROM sqlite_schema")? == 0;
    if !is_empty && number("PRAGMA application_id")? != APPLICATION_ID {
        bail!("it is another program's database");
    }
    let (version, newest) = (number("PRAGMA user_version")? as usize, NEWEST_FORMAT);
    if version > newest {
        bail!("it has format {version}, and this engine knows up to {newest}; use a newer engine");
    }
    Ok(version)
}

/// Each migration is atomic, so a failure leaves the file in the format before it. It is committed
/// unless the caller has begun a transaction.
pub(crate) fn migrate(connection: &mut Connection) -> Result<()> {
    let from = format_version(connection)?;
    for (format, migration) in (1..).zip(MIGRATIONS).skip(from) {
        let transaction = connection.savepoint()?;
        migration(&transaction).with_context(|| format!("cannot migrate it to format {format}"))?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", format)?;
        transaction.commit()?;
    }
    Ok(())
}
