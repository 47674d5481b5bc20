//! Presence on SQLite. Only one engine uses the file, so there are no replicas to tell or to hear from.

use async_trait::async_trait;
use parlor_core::time::Timestamp;

use super::SqliteStore;
use crate::{Presence, ReplicaId, Report, Result, SessionKey};

#[async_trait]
impl Presence for SqliteStore {
    async fn report(&self, _: Report, _: Timestamp) -> Result<bool> {
        Ok(true)
    }

    async fn replicas(&self, _: Timestamp) -> Result<Vec<(ReplicaId, i64)>> {
        Ok(Vec::new())
    }

    async fn reported_since(&self, _: ReplicaId, _: i64) -> Result<Option<Vec<SessionKey>>> {
        Ok(None)
    }

    async fn watched_seats(
        &self,
        _: &[ReplicaId],
        _: &[SessionKey],
    ) -> Result<Vec<(SessionKey, Vec<u8>)>> {
        Ok(Vec::new())
    }

    async fn forget_replicas(&self, _: Timestamp) -> Result<()> {
        Ok(())
    }
}
