//! The `Store` that a hub sees. Each call goes through its connection to the memory store.

use std::time::Duration;

use async_trait::async_trait;
use parlor_core::registry::RulesId;
use parlor_core::time::Timestamp;
use parlor_store::*;
use tokio::sync::broadcast;

use super::connection::{Connection, Reading};

#[async_trait]
impl Store for Connection {
    fn now(&self) -> Timestamp {
        self.store_time()
    }

    fn set_back(&self) -> i64 {
        self.known_set_back()
    }

    fn is_shared(&self) -> bool {
        self.database.is_shared()
    }

    fn notifications(&self) -> broadcast::Receiver<Notification> {
        self.database.links[self.hub].notifications.subscribe()
    }

    async fn create(&self, session: NewSession) -> Result<Option<SessionKey>> {
        let database = self.database.clone();
        self.commit("create", None, async move { database.create(session).await }).await
    }

    async fn append(&self, append: Append) -> Result<WriteOutcome> {
        let (database, hub, key) = (self.database.clone(), self.hub, Some(append.key));
        self.commit("append", key, async move { database.append(hub, append).await }).await
    }

    async fn postpone(
        &self,
        key: SessionKey,
        version: u64,
        due: Option<Timestamp>,
    ) -> Result<WriteOutcome> {
        self.write("postpone", Some(key), self.database.memory.postpone(key, version, due)).await
    }

    async fn delete(&self, deletion: Deletion) -> Result<WriteOutcome> {
        let (database, key) = (&self.database, deletion.key);
        let delete = async {
            Ok(database.notify(self.hub, (key, u64::MAX), database.memory.delete(deletion).await?))
        };
        self.write("delete", Some(key), delete).await
    }

    async fn add_snapshots(&self, new: NewSnapshots) -> Result<WriteOutcome> {
        self.database.world.count("snapshots", new.snapshots.len());
        self.write("add_snapshots", Some(new.key), self.database.memory.add_snapshots(new)).await
    }

    async fn purge(&self, now: Timestamp) -> Result<()> {
        self.write("purge", None, self.database.memory.purge(now)).await
    }

    async fn heartbeat(
        &self,
        rules: &[RulesId],
        min_gap: Duration,
        known: i64,
    ) -> Result<Vec<Outage>> {
        let database = &self.database;
        let beat = async {
            let before = database.now();
            let outages = database.memory.heartbeat(rules, min_gap, known).await?;
            // Store time jumps here if the system clock has.
            database.world.timeline.lock().add_downtime(before..database.now());
            Ok((outages, Reading::take(database)))
        };
        let (outages, reading) = self.write("heartbeat", None, beat).await?;
        self.correct_time(reading);
        Ok(outages)
    }

    async fn read(&self, id: &str) -> Result<ReadOutcome> {
        self.query("read", self.database.memory.read(id)).await
    }

    async fn read_segment(&self, key: SessionKey, version: u64) -> Result<Option<Segment>> {
        self.query("read_segment", self.database.memory.read_segment(key, version)).await
    }

    async fn read_after(
        &self,
        key: SessionKey,
        revision: Option<Revision>,
        version: u64,
        limit: usize,
    ) -> Result<Option<Vec<Commit>>> {
        self.query("read_after", self.database.memory.read_after(key, revision, version, limit))
            .await
    }

    async fn request_version(&self, key: SessionKey, request: Hash) -> Result<Option<u64>> {
        self.query("request_version", self.database.memory.request_version(key, request)).await
    }

    async fn heads(&self, keys: &[SessionKey]) -> Result<Vec<(SessionKey, u64)>> {
        self.query("heads", self.database.memory.heads(keys)).await
    }

    async fn created_by(&self, request: Hash) -> Result<Option<String>> {
        self.query("created_by", self.database.memory.created_by(request)).await
    }

    async fn list(&self, query: Query) -> Result<ListPage> {
        self.query("list", self.database.memory.list(query)).await
    }

    async fn due(&self, until: Timestamp, rules: &[RulesId], limit: usize) -> Result<Vec<String>> {
        self.query("due", self.database.memory.due(until, rules, limit)).await
    }

    async fn ended_before(&self, time: Timestamp, limit: usize) -> Result<Vec<String>> {
        self.query("ended_before", self.database.memory.ended_before(time, limit)).await
    }

    async fn changes(
        &self,
        tenant: &str,
        after: &Cursor,
        limit: usize,
    ) -> Result<Option<FeedPage>> {
        self.query("changes", self.database.memory.changes(tenant, after, limit)).await
    }

    async fn changed_tenants(
        &self,
        tenants: &[String],
        after: &Cursor,
    ) -> Result<Option<ChangedTenants>> {
        self.query("changed_tenants", self.database.memory.changed_tenants(tenants, after)).await
    }

    async fn current_cursor(&self) -> Result<Cursor> {
        self.query("current_cursor", self.database.memory.current_cursor()).await
    }

    async fn open_sessions(&self, tenant: &str) -> Result<u64> {
        self.query("open_sessions", self.database.memory.open_sessions(tenant)).await
    }

    async fn stored_bytes(&self, tenant: &str) -> Result<u64> {
        self.query("stored_bytes", self.database.memory.stored_bytes(tenant)).await
    }

    async fn recent_sessions(&self, game: &str, version: u32, limit: usize) -> Result<Vec<String>> {
        self.query("recent_sessions", self.database.memory.recent_sessions(game, version, limit))
            .await
    }

    async fn rules_in_use(&self) -> Result<Vec<RulesId>> {
        self.query("rules_in_use", self.database.memory.rules_in_use()).await
    }

    async fn close(&self) {}
}
