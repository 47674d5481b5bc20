//! The `Store` trait for PostgreSQL: which statement serves each method, on which connections.

use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use parlor_core::time::Timestamp;
use tokio::sync::broadcast;

use super::{PostgresStore, backfill, feed, heartbeats, logs, reads, writes};
use crate::{
    Append, Backfill, ChangedTenants, Commit, Cursor, Deletion, FeedPage, Hash, ListPage,
    NewSession, NewSnapshots, Notification, Outage, OutdatedSession, Query, ReadOutcome, Result,
    Revision, RulesId, Segment, SessionKey, Store, StoreError, WriteOutcome, list_query, to_i64,
};

#[async_trait]
impl Store for PostgresStore {
    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn set_back(&self) -> i64 {
        self.clock.set_back()
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn is_upgraded(&self) -> bool {
        self.is_upgraded.load(Ordering::Relaxed)
    }

    fn notifications(&self) -> broadcast::Receiver<Notification> {
        self.notifications.subscribe()
    }

    async fn create(&self, session: NewSession) -> Result<Option<SessionKey>> {
        self.creations.submit(session).await
    }

    async fn append(&self, append: Append) -> Result<WriteOutcome> {
        self.appends.submit(append).await
    }

    async fn postpone(
        &self,
        key: SessionKey,
        expected_version: u64,
        due: Option<Timestamp>,
    ) -> Result<WriteOutcome> {
        writes::postpone(&self.db, key, expected_version, due).await
    }

    async fn delete(&self, deletion: Deletion) -> Result<WriteOutcome> {
        let written = writes::delete(&self.db, &deletion).await?;
        if written == WriteOutcome::Stored {
            self.notifier.notify(vec![(deletion.key, u64::MAX)]);
        }
        Ok(written)
    }

    async fn purge(&self, now: Timestamp) -> Result<()> {
        writes::purge(&self.db, now).await
    }

    async fn heartbeat(
        &self,
        rules: &[RulesId],
        min_gap: Duration,
        known: i64,
    ) -> Result<Vec<Outage>> {
        heartbeats::beat(&self.reserved, &self.clock, rules, min_gap).await?;
        heartbeats::outages(&self.reserved, known).await
    }

    async fn read(&self, id: &str) -> Result<ReadOutcome> {
        logs::session(&self.db, id).await
    }

    async fn read_segment(&self, key: SessionKey, version: u64) -> Result<Option<Segment>> {
        logs::segment(&self.db, key, version).await
    }

    async fn read_after(
        &self,
        key: SessionKey,
        revision: Option<Revision>,
        version: u64,
        limit: usize,
    ) -> Result<Option<Vec<Commit>>> {
        // There is usually nothing new, so check the version first. Those checks are batched.
        match self.versions.submit(key).await? {
            None => Ok(None),
            Some((_, stored)) if revision.is_some_and(|revision| revision != stored) => Ok(None),
            Some((head, _)) if head <= version => Ok(Some(Vec::new())),
            Some(_) => logs::commits(&self.db, key, None, version, limit).await,
        }
    }

    async fn add_snapshots(&self, new: NewSnapshots) -> Result<WriteOutcome> {
        logs::add_snapshots(&self.db, &new).await
    }

    async fn request_version(&self, key: SessionKey, request: Hash) -> Result<Option<u64>> {
        logs::request_version(&self.db, key, request).await
    }

    async fn heads(&self, keys: &[SessionKey]) -> Result<Vec<(SessionKey, u64)>> {
        reads::heads(&self.db, keys).await
    }

    async fn created_by(&self, request: Hash) -> Result<Option<String>> {
        let sql = "SELECT id FROM sessions WHERE request = $1";
        Ok(self.db.column(sql, &[&&request[..]]).await?.pop())
    }

    async fn list(&self, query: Query) -> Result<ListPage> {
        if !query.game.as_deref().is_none_or(reads::is_storable_text) {
            return Ok(ListPage::default());
        }
        list_query::list(self, query).await
    }

    async fn outdated(
        &self,
        after: (&str, SessionKey),
        limit: usize,
    ) -> Result<Vec<OutdatedSession>> {
        backfill::outdated(&self.db, after, limit).await
    }

    async fn backfill(&self, batch: Vec<Backfill>) -> Result<()> {
        backfill::write(&self.db, batch).await
    }

    async fn due(&self, until: Timestamp, rules: &[RulesId], limit: usize) -> Result<Vec<String>> {
        reads::due(&self.db, until, rules, limit).await
    }

    async fn ended_before(&self, time: Timestamp, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT id FROM sessions WHERE ended_at < $1 ORDER BY ended_at LIMIT $2";
        self.db.column(sql, &[&time.0, &to_i64(limit)]).await
    }

    async fn changes(
        &self,
        tenant: &str,
        after: &Cursor,
        limit: usize,
    ) -> Result<Option<FeedPage>> {
        feed::changes(&self.db, self.identity, tenant, after, limit).await
    }

    async fn changed_tenants(
        &self,
        tenants: &[String],
        after: &Cursor,
    ) -> Result<Option<ChangedTenants>> {
        feed::changed_tenants(&self.db, self.identity, tenants, after).await
    }

    async fn current_cursor(&self) -> Result<Cursor> {
        feed::current_cursor(&self.db, self.identity).await
    }

    async fn open_sessions(&self, tenant: &str) -> Result<u64> {
        let sql = "SELECT count(*) FROM sessions
                   WHERE tenant = $1 AND status IN (1, 2) AND purge_at IS NULL";
        Ok(self.db.row(sql, &[&tenant]).await?.try_get::<_, i64>(0)?.unsigned_abs())
    }

    async fn stored_bytes(&self, tenant: &str) -> Result<u64> {
        let sql = "SELECT greatest(sum(bytes), 0)::int8 FROM (
                       SELECT bytes FROM usage WHERE tenant = $1
                       UNION ALL SELECT bytes FROM usage_changes WHERE tenant = $1) AS parts";
        Ok(self.db.row(sql, &[&tenant]).await?.try_get::<_, i64>(0)?.unsigned_abs())
    }

    async fn recent_sessions(&self, game: &str, version: u32, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT id FROM sessions WHERE game = $1 AND rules_version = $2
                   AND purge_at IS NULL ORDER BY -key LIMIT $3";
        self.db.column(sql, &[&game, &i64::from(version), &to_i64(limit)]).await
    }

    async fn rules_in_use(&self) -> Result<Vec<RulesId>> {
        reads::rules_in_use(&self.db).await
    }

    async fn close(&self) {
        tokio::join!(self.creations.close(), self.appends.close(), self.versions.close());
        let listener = self.listener.lock().take();
        if let Some(listener) = listener {
            listener.stop().await;
        }
        self.failure.send_replace(Some(StoreError::closed()));
        self.db.drop_idle_connections();
        self.reserved.drop_idle_connections();
    }
}
