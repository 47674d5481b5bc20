//! The statements by which replicas tell each other which seats have a watch open.

use async_trait::async_trait;
use parlor_core::time::Timestamp;
use tokio_postgres::Row;

use super::PostgresStore;
use super::database::Params;
use crate::presence::REPORTS_KEPT;
use crate::{Presence, ReplicaId, Report, Result, SessionKey};

const REMOVED_PER_STATEMENT: i64 = 10_000;

#[async_trait]
impl Presence for PostgresStore {
    async fn report(&self, report: Report, now: Timestamp) -> Result<bool> {
        let Report { replica, number, changes } = &report;
        let keys: Vec<_> = changes.iter().map(|it| it.session.0).collect();
        let seats: Vec<_> = changes.iter().map(|it| &it.seats).collect();
        let pools: Vec<_> = changes.iter().map(|it| Some(&it.pool.as_ref()?[..])).collect();
        let params: Params = &[&replica.0, number, &now.0, &REPORTS_KEPT, &keys, &seats, &pools];
        // Slow reads must not make a replica seem dead.
        let row = self.reserved.row("SELECT report($1, $2, $3, $4, $5, $6, $7)", params).await?;
        Ok(row.try_get(0)?)
    }

    async fn replicas(&self, reported_after: Timestamp) -> Result<Vec<(ReplicaId, i64)>> {
        let sql = "SELECT id, last_report FROM replicas
                   WHERE reported_at > $1 AND last_report IS NOT NULL ORDER BY id";
        let replica = |row: &Row| Ok((ReplicaId(row.try_get(0)?), row.try_get(1)?));
        self.db.rows(sql, &[&reported_after.0]).await?.iter().map(replica).collect()
    }

    async fn reported_since(
        &self,
        replica: ReplicaId,
        known: i64,
    ) -> Result<Option<Vec<SessionKey>>> {
        let sql = "SELECT sessions FROM reports WHERE replica = $1 AND number > $2
                   AND EXISTS (SELECT FROM reports WHERE replica = $1 AND number = $2 + 1)";
        let reports: Vec<Vec<i64>> = self.db.column(sql, &[&replica.0, &known]).await?;
        Ok((!reports.is_empty()).then(|| reports.into_iter().flatten().map(SessionKey).collect()))
    }

    async fn watched_seats(
        &self,
        replicas: &[ReplicaId],
        sessions: &[SessionKey],
    ) -> Result<Vec<(SessionKey, Vec<u8>)>> {
        let sql =
            "SELECT session, seats FROM watched WHERE replica = ANY ($1) AND session = ANY ($2)";
        let replicas: Vec<_> = replicas.iter().map(|it| it.0).collect();
        let sessions: Vec<_> = sessions.iter().map(|it| it.0).collect();
        let seats = |row: &Row| Ok((SessionKey(row.try_get(0)?), row.try_get(1)?));
        self.db.rows(sql, &[&replicas, &sessions]).await?.iter().map(seats).collect()
    }

    async fn forget_replicas(&self, silent_since: Timestamp) -> Result<()> {
        // From here on, the replica's reports are refused.
        let sql = "UPDATE replicas SET last_report = NULL WHERE reported_at <= $1 RETURNING id";
        for replica in self.db.column::<i64>(sql, &[&silent_since.0]).await? {
            let sql = "DELETE FROM watched WHERE replica = $1 AND session = ANY (ARRAY(
                           SELECT session FROM watched WHERE replica = $1 ORDER BY session LIMIT $2))
                       RETURNING 1";
            while !self.db.rows(sql, &[&replica, &REMOVED_PER_STATEMENT]).await?.is_empty() {}
            let sql = "WITH removed AS (DELETE FROM reports WHERE replica = $1)
                       DELETE FROM replicas WHERE id = $1";
            self.db.rows(sql, &[&replica]).await?;
        }
        Ok(())
    }
}
