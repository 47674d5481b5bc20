//! Erases a player from the live rows. Their old versions stay until PostgreSQL vacuums them.

use std::time::Duration;

use async_trait::async_trait;
use data_encoding::HEXLOWER;
use parlor_core::time::Timestamp;
use tokio_postgres::Row;

use super::database::Params;
use super::{PostgresStore, writes};
use crate::player_erasure::{TAGS_PER_STEP, TOMBSTONES_PER_STEP};
use crate::size::TAG_OVERHEAD;
use crate::{
    FoundTombstone, Hash, PlayerErasure, Result, Rewrite, SessionKey, Step, TombstonePosition,
    WriteOutcome, to_i64,
};

/// How long to leave a sweep to the engine that is running it.
const SWEEP_PAUSE: Duration = Duration::from_millis(10);

#[async_trait]
impl PlayerErasure for PostgresStore {
    async fn tagged_sessions(
        &self,
        tenant: &str,
        tag: Hash,
        after: Option<SessionKey>,
    ) -> Result<Step<String, SessionKey>> {
        let params: Params =
            &[&tenant, &&tag[..], &after.map_or(0, |key| key.0), &to_i64(TAGS_PER_STEP)];
        let rows = self.db.rows(include_str!("statements/tagged.sql"), params).await?;
        let rows = rows.iter().map(|row| Ok((SessionKey(row.try_get(0)?), row.try_get(1)?)));
        Ok(Step::of(rows.collect::<Result<_>>()?, TAGS_PER_STEP))
    }

    async fn rewrite(&self, rewrite: Rewrite) -> Result<WriteOutcome> {
        let Rewrite { key, expected_version, revision, commits, summary, tag } = &rewrite;
        let (stamps, records): (Vec<_>, Vec<_>) =
            commits.iter().map(|commit| (commit.link.0, &commit.data)).unzip();
        let (version, revision) = (to_i64(*expected_version), i64::from(*revision));
        let (tag, tag_bytes) = (&tag[..], to_i64(TAG_OVERHEAD));
        let params: Params =
            &[&key.0, &version, &revision, &stamps, &records, summary, &tag, &tag_bytes];
        let sql = "SELECT rewrite_session($1, $2, $3, $4, $5, $6, $7, $8)";
        Ok(WriteOutcome::stored_if(self.db.row(sql, params).await?.try_get(0)?))
    }

    async fn tombstones_containing(
        &self,
        tenant: &str,
        bytes: &[u8],
        after: Option<TombstonePosition>,
    ) -> Result<Step<FoundTombstone, TombstonePosition>> {
        let sql = "SELECT purge_at, key, id,
                       CASE WHEN tenant = $1 AND position($2 IN summary) > 0 THEN summary END
                   FROM sessions WHERE purge_at >= $3 AND (purge_at > $3 OR key > $4)
                   ORDER BY purge_at, key LIMIT $5";
        let (time, key) = after.unwrap_or((Timestamp(i64::MIN), SessionKey(0)));
        let params: Params = &[&tenant, &bytes, &time.0, &key.0, &to_i64(TOMBSTONES_PER_STEP)];
        let tombstone = |row: &Row| {
            let (key, id) = (SessionKey(row.try_get(1)?), row.try_get(2)?);
            let found =
                row.try_get::<_, Option<_>>(3)?.map(|data| FoundTombstone { key, id, data });
            Ok(((Timestamp(row.try_get(0)?), key), found))
        };
        let rows = self.db.rows(sql, params).await?;
        Ok(Step::of(rows.iter().map(tombstone).collect::<Result<_>>()?, TOMBSTONES_PER_STEP))
    }

    async fn rewrite_tombstone(&self, old: FoundTombstone, new: Vec<u8>) -> Result<WriteOutcome> {
        let sql = "UPDATE sessions SET summary = $3
                   WHERE key = $1 AND summary = $2 AND purge_at IS NOT NULL RETURNING 1";
        let rows = self.db.rows(sql, &[&old.key.0, &old.data, &new]).await?;
        Ok(WriteOutcome::stored_if(!rows.is_empty()))
    }

    async fn erase_remains(&self, tenant: &str, bytes: &[u8]) -> Result<()> {
        let sql = "SELECT 1 FROM sweeps WHERE tenant = $1 LIMIT 1";
        while !self.db.rows(sql, &[&tenant]).await?.is_empty() {
            writes::sweep(&self.db).await?;
            tokio::time::sleep(SWEEP_PAUSE).await;
        }
        let (sql, hex) = (include_str!("statements/erase_set_aside.sql"), HEXLOWER.encode(bytes));
        let mut after: Option<String> = None;
        while let Some(id) = self.db.column(sql, &[&after, &tenant, &hex]).await?.pop() {
            after = Some(id);
        }
        Ok(())
    }
}
