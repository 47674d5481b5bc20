//! Erases the commits of deleted sessions whose links could not be followed.
//!
//! No index leads from a session to its commits, so a sweep reads them all, a few at a time. The table
//! `sweeps` says how far it has got, and it goes on after a restart.

use std::sync::Arc;
use std::time::Instant;

use rusqlite::{Connection, Result};

use super::damage::UnlessDamaged;
use super::readers::Readers;
use super::reads::{column, last_commit};
use super::writer::Writer;
use crate::{SWEEP_TIME, SessionKey};

const READ_PER_STEP: i64 = 20_000;
/// A step must fit the reserve of a small volume, and moves wait for it.
const ERASED_PER_STEP: usize = 64;
const BYTES_PER_STEP: i64 = 256 << 10;

/// A commit's number, and the id to keep it under if it is set aside.
type Found = (i64, Option<String>);

struct Step {
    /// Sweeps that began after this one are not part of the step.
    newest_sweep: i64,
    commits: Vec<Found>,
    until: i64,
    /// The sessions whose sweeps end with this step.
    finished: Vec<(i64, Option<String>)>,
}

pub(super) fn begin(db: &Connection, key: SessionKey, keep_as: Option<&str>) -> Result<()> {
    let sql = "REPLACE INTO sweeps VALUES (NULL, ?, 0, ?)";
    db.prepare_cached(sql)?.execute((key, keep_as)).map(drop)
}

pub(super) async fn run_briefly(readers: &Arc<Readers>, writer: &Writer) -> crate::Result<()> {
    let began = Instant::now();
    while began.elapsed() < SWEEP_TIME && step(readers, writer).await? {}
    Ok(())
}

/// Returns false if there was nothing to do.
pub(super) async fn step(readers: &Arc<Readers>, writer: &Writer) -> crate::Result<bool> {
    let Some(Step { newest_sweep, commits, until, finished }) = readers.read(plan).await? else {
        return Ok(false);
    };
    let mut erasures: Vec<_> = commits.into_iter().map(|it| ("commits", "number", it)).collect();
    for table in ["snapshots", "requests"] {
        erasures.extend(finished.iter().map(|it| (table, "session", it.clone())));
    }
    let erasures = erasures.into_iter().map(|(table, column, (value, keep_as))| {
        writer.erase(move |db| {
            set_aside(db, keep_as.as_deref(), table, column, value)?;
            db.execute(&format!("DELETE FROM {table} WHERE {column} = ?"), [value])
        })
    });
    // A row in a corrupt page cannot be erased.
    for outcome in futures_util::future::join_all(erasures).await {
        outcome.map(drop).or_else(|error| if error.is_damage() { Ok(()) } else { Err(error) })?;
    }
    let advance = move |db: &Connection| {
        let sql = "UPDATE sweeps SET position = ?1 WHERE position < ?1 AND number <= ?2";
        db.execute(sql, (until, newest_sweep))?;
        let mut end = db.prepare_cached("DELETE FROM sweeps WHERE session = ? AND number <= ?")?;
        finished.iter().try_for_each(|(key, _)| end.execute((key, newest_sweep)).map(drop))
    };
    writer.erase(advance).await.map(|()| true)
}

fn plan(db: &Connection) -> Result<Option<Step>> {
    let (Some(after), Some(newest_sweep)): (Option<i64>, Option<i64>) = db
        .prepare_cached("SELECT min(position), max(number) FROM sweeps")?
        .query_row([], |row| row.try_into())?
    else {
        return Ok(None);
    };
    // The last commit stays, since its number would be used again. It is a marker, or another's.
    let end = last_commit(db)? - 1;
    let mut step = Step {
        newest_sweep,
        commits: Vec::new(),
        until: end.min(after.saturating_add(READ_PER_STEP)),
        finished: Vec::new(),
    };
    let found = match find(db, after, step.until).unless_damaged()? {
        Some(found) => found,
        None => (after..step.until)
            .map(|before| Ok(find(db, before, before + 1).unless_damaged()?.unwrap_or_default()))
            .collect::<Result<Vec<_>>>()?
            .concat(),
    };
    let mut bytes = 0;
    for (commit, length) in found {
        bytes += length;
        let number = step.commits.push_mut(commit).0;
        if step.commits.len() == ERASED_PER_STEP || bytes >= BYTES_PER_STEP {
            step.until = number;
            break;
        }
    }
    if step.until >= end {
        step.finished = db
            .prepare_cached("SELECT session, keep_as FROM sweeps LIMIT 1000")?
            .query_map([], |row| row.try_into())?
            .collect::<Result<_>>()?;
    }
    Ok(Some(step))
}

/// The first commits to erase in this range, each with its length. A tombstone's marker stays.
fn find(db: &Connection, after: i64, until: i64) -> Result<Vec<(Found, i64)>> {
    db.prepare_cached(
        "SELECT commits.number, keep_as, coalesce(octet_length(data), 0)
         FROM commits CROSS JOIN sweeps ON sweeps.session = commits.session
         WHERE commits.number > ? AND commits.number <= ?
           AND commits.number IS NOT (SELECT last_commit FROM heads WHERE session = sweeps.session)
         ORDER BY commits.number LIMIT ?",
    )?
    .query_map((after, until, ERASED_PER_STEP as i64), |row| {
        Ok(((row.get(0)?, row.get(1)?), row.get(2)?))
    })?
    .collect()
}

/// Copies the rows that have this value into the table `set_aside` as JSON, if there is an id to keep
/// them under.
pub(super) fn set_aside(
    db: &Connection,
    id: Option<&str>,
    table: &str,
    key_column: &str,
    value: i64,
) -> Result<()> {
    let Some(id) = id else { return Ok(()) };
    let names = column::<String>(db, "SELECT name FROM pragma_table_info(?)", [table])?;
    let field = |name| format!("'{name}', iif(typeof({name}) = 'blob', hex({name}), {name})");
    let fields = names.iter().map(field).collect::<Vec<_>>().join(", ");
    let sql = format!(
        "INSERT INTO set_aside SELECT ?, '{table}', json_object({fields}) FROM {table}
         WHERE {key_column} = ?"
    );
    db.prepare_cached(&sql)?.execute((id, value)).map(drop)
}
