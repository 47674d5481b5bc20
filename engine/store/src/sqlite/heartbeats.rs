//! The statements for heartbeats and outages, which also keep store time.

use std::time::Duration;

use parlor_core::time::{Timestamp, milliseconds};
use rusqlite::{Connection, Result};

use super::damage::UnlessDamaged;
use super::reads::rules_id;
use crate::clock::{MAX_JUMP_MILLIS, Reading, StoreClock};
use crate::{Outage, RulesId};

/// Reads the system clock, and records it if that has jumped back.
pub(crate) fn read_clock(db: &Connection, clock: &StoreClock) -> Result<Reading> {
    let (estimate, now) = (clock.estimate(), clock.source.system_time());
    let is_starting = estimate.is_none();
    if is_starting {
        let plausible = [now.0 - MAX_JUMP_MILLIS, now.0 + MAX_JUMP_MILLIS];
        db.execute("DELETE FROM heartbeats WHERE time NOT BETWEEN ? AND ?", plausible)?;
        db.execute("DELETE FROM outages WHERE began_at < ? OR ended_at > ?", plausible)?;
    }
    let (set_back, last_beat): (i64, Option<i64>) = db
        .prepare_cached("SELECT set_back, (SELECT max(time) FROM heartbeats) FROM store")?
        .query_row([], |row| row.try_into())?;
    let reading = Reading::take(now, set_back, last_beat.map(Timestamp), estimate);
    let jump = reading.jumped_back;
    if jump > 0 {
        db.execute("UPDATE store SET set_back = ?", [reading.set_back])?;
        db.execute("UPDATE heartbeats SET time = time - ?", [jump])?;
        db.execute(
            "UPDATE outages SET began_at = began_at - ?1, ended_at = ended_at - ?1",
            [jump],
        )?;
    }
    if jump > 0 && is_starting {
        // Release 1 may have played on after the jump. For those sessions, time now leaps forward.
        db.execute(
            "INSERT INTO outages (game, rules_version, began_at, ended_at)
             SELECT game, rules_version, ?1 - ?2, ?1 FROM heartbeats",
            (now.0, jump),
        )?;
    }
    Ok(reading)
}

/// `now` is the system's time.
pub(crate) fn beat(
    db: &Connection,
    rules: &[RulesId],
    now: Timestamp,
    min_gap: Duration,
) -> Result<()> {
    for RulesId { game, version } in rules {
        db.prepare_cached(
            "INSERT INTO outages (game, rules_version, began_at, ended_at)
             SELECT game, rules_version, time, ?3 FROM heartbeats
             WHERE game = ?1 AND rules_version = ?2 AND ?3 - time > ?4",
        )?
        .execute((game, version, now.0, milliseconds(min_gap)))?;
        db.prepare_cached(
            "INSERT INTO heartbeats VALUES (?, ?, ?)
             ON CONFLICT DO UPDATE SET time = max(time, excluded.time)",
        )?
        .execute((game, version, now.0))?;
    }
    Ok(())
}

pub(crate) fn outages(db: &Connection, known: i64) -> Result<Vec<Outage>> {
    db.prepare_cached(
        "SELECT game, rules_version, number, began_at + set_back, ended_at + set_back
         FROM outages, store WHERE number > ? ORDER BY number",
    )?
    .query_map([known], |row| {
        let (from, to) = (Timestamp(row.get(3)?), Timestamp(row.get(4)?));
        Ok(Outage { number: row.get(2)?, rules: rules_id(row)?, from, to })
    })?
    .filter_map(|outage| outage.unless_damaged().transpose())
    .collect()
}
