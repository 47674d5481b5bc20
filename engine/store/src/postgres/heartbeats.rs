//! The statements for heartbeats and outages, which also keep store time.

use std::time::Duration;

use parlor_core::time::{Timestamp, milliseconds};
use tokio_postgres::Row;

use super::database::{Database, Params};
use super::reads::rules_id;
use crate::clock::{MAX_DRIFT_MILLIS, MAX_JUMP_MILLIS, Reading, StoreClock};
use crate::{Outage, Result, RulesId};

/// Records a heartbeat for these rules, and corrects the clock by the database's.
pub(crate) async fn beat(
    db: &Database,
    clock: &StoreClock,
    rules: &[RulesId],
    min_gap: Duration,
) -> Result<()> {
    let (games, versions): (Vec<_>, Vec<_>) =
        rules.iter().map(|rules| (&rules.game, i64::from(rules.version))).unzip();
    let (asked, estimate) = (clock.source.elapsed(), clock.estimate().map(|time| time.0));
    let (gap, set_time) = (milliseconds(min_gap), clock.source.simulated_time().map(|now| now.0));
    let params: Params =
        &[&games, &versions, &gap, &set_time, &estimate, &MAX_DRIFT_MILLIS, &MAX_JUMP_MILLIS];
    let row =
        db.row("SELECT * FROM read_clock_and_beat($1, $2, $3, $4, $5, $6, $7)", params).await?;
    let system_time = Timestamp(row.try_get(0)?);
    let reading = Reading { system_time, set_back: row.try_get(1)?, jumped_back: row.try_get(2)? };
    clock.correct(reading, asked);
    Ok(())
}

pub(crate) async fn outages(db: &Database, known: i64) -> Result<Vec<Outage>> {
    let sql = "SELECT game, rules_version, number, began_at + set_back, ended_at + set_back
               FROM outages, store WHERE number > $1 ORDER BY number";
    let outage = |row: &Row| {
        let (from, to) = (Timestamp(row.try_get(3)?), Timestamp(row.try_get(4)?));
        Ok(Outage { number: row.try_get(2)?, rules: rules_id(row)?, from, to })
    };
    db.rows(sql, &[&known]).await?.iter().map(outage).collect()
}
