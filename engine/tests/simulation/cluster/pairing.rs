//! The pools and the replicas' reports, as a hub sees them.

use async_trait::async_trait;
use parlor_core::time::Timestamp;
use parlor_store::*;

use super::connection::Connection;

#[async_trait]
impl Pools for Connection {
    async fn oldest_table(&self, search: TableSearch) -> Result<Option<(SessionKey, String)>> {
        self.query("oldest_table", self.database.memory.oldest_table(search)).await
    }

    async fn open_table(&self, search: TableSearch, new: NewSession) -> Result<Option<SessionKey>> {
        let database = self.database.clone();
        let open = async move {
            database.world.observe(&new.commit);
            let id = new.id.clone();
            let key = database.memory.open_table(search, new).await?;
            Ok(key.inspect(|&key| {
                database.world.trace(|| format!("{id} is {key:?}, in a pool"));
                database.workload.lock().note_session(id, key);
            }))
        };
        self.commit("open_table", None, open).await
    }

    async fn take_seat(&self, append: Append, request: Hash) -> Result<WriteOutcome> {
        let (database, hub) = (self.database.clone(), self.hub);
        let head = (append.key, append.head.version);
        let join = async move {
            database.world.observe(&append.commit);
            let outcome = database.memory.take_seat(append, request).await?;
            database.world.trace(|| format!("hub {hub} takes a seat at {head:?}: {outcome:?}"));
            Ok(database.notify(hub, head, outcome))
        };
        self.commit("take_seat", Some(head.0), join).await
    }

    async fn found_by(&self, request: Hash) -> Result<Option<String>> {
        self.query("found_by", self.database.memory.found_by(request)).await
    }
}

#[async_trait]
impl Presence for Connection {
    async fn report(&self, report: Report, now: Timestamp) -> Result<bool> {
        let database = self.database.clone();
        database.world.count("watched sessions reported", report.changes.len());
        self.commit("report", None, async move { database.memory.report(report, now).await }).await
    }

    async fn replicas(&self, reported_after: Timestamp) -> Result<Vec<(ReplicaId, i64)>> {
        self.query("replicas", self.database.memory.replicas(reported_after)).await
    }

    async fn reported_since(
        &self,
        replica: ReplicaId,
        known: i64,
    ) -> Result<Option<Vec<SessionKey>>> {
        self.query("reported_since", self.database.memory.reported_since(replica, known)).await
    }

    async fn watched_seats(
        &self,
        replicas: &[ReplicaId],
        sessions: &[SessionKey],
    ) -> Result<Vec<(SessionKey, Vec<u8>)>> {
        self.database.world.count("watched sessions read", sessions.len());
        self.query("watched_seats", self.database.memory.watched_seats(replicas, sessions)).await
    }

    async fn forget_replicas(&self, silent_since: Timestamp) -> Result<()> {
        let forget = self.database.memory.forget_replicas(silent_since);
        self.write("forget_replicas", None, forget).await
    }
}
