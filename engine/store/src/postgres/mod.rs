//! The PostgreSQL store, which many engines can share. It uses one schema of a database.

mod address;
mod batches;
mod clock;
mod connector;
pub(super) mod copy;
mod database;
mod feed;
mod indexes;
mod listener;
mod reads;
mod schema;
mod tls;
mod writes;

use std::sync::Arc;
use std::time::Duration;

pub use address::Address;
use anyhow::Context;
use async_trait::async_trait;
use batches::{Batcher, CONCURRENT_BATCHES};
use clock::DatabaseClock;
use connector::{AbortOnDrop, Connector};
use database::Database;
use listener::{Listener, Notifier};
use parking_lot::Mutex;
use parlor_core::time::{Clock, Timestamp, milliseconds};
use reads::Versions;
use tokio::sync::{broadcast, watch};
use writes::{Appends, Creations};

use super::feed::StoreIdentity;
use super::{
    Append, Cursor, Deletion, FeedPage, Hash, NewSession, Notification, Outage, Query, ReadOutcome,
    Result, RulesId, SessionKey, SessionRow, Store, StoreError, WriteOutcome, list_query, to_i64,
};

const GENERAL_CONNECTIONS: usize = 6;
/// One connection for each concurrent batch of creations and of appends, and one for the heartbeat.
const RESERVED_CONNECTIONS: usize = 2 * CONCURRENT_BATCHES + 1;
const QUEUED_NOTIFICATIONS: usize = 1024;

pub(crate) struct PostgresStore {
    db: Database,
    /// A separate pool for commits and the heartbeat, so that slow reads cannot delay them.
    reserved: Database,
    creations: Batcher<Creations>,
    appends: Batcher<Appends>,
    versions: Batcher<Versions>,
    notifier: Notifier,
    notifications: broadcast::Sender<Notification>,
    clock: Arc<DatabaseClock>,
    identity: StoreIdentity,
    listener: Mutex<Option<AbortOnDrop>>,
    failure: watch::Sender<Option<StoreError>>,
}

impl PostgresStore {
    /// Creates or migrates the schema. Refuses one that another program made, or that is too new.
    pub(crate) async fn open(address: &Address, clock: Clock) -> anyhow::Result<Self> {
        Self::start(address, clock)
            .await
            .with_context(|| format!("cannot open the store {address}"))
    }

    async fn start(address: &Address, clock: Clock) -> anyhow::Result<Self> {
        let connector = Connector::new(address)?;
        let first = connector.open_first().await?;
        let identity = schema::begin(&first.client, &address.schema).await?;
        first.client.batch_execute("COMMIT").await.map_err(StoreError::from)?;

        let failure = watch::Sender::new(None);
        let pool = |size| Database::new(connector.clone(), size, failure.subscribe());
        let (db, reserved) = (pool(GENERAL_CONNECTIONS)?, pool(RESERVED_CONNECTIONS)?);
        let (notifier, outbox) = Notifier::new();
        let notifications = broadcast::Sender::new(QUEUED_NOTIFICATIONS);
        let clock = Arc::new(DatabaseClock::new(clock));
        let listener = Listener {
            connector,
            identity,
            engine_id: rand::random(),
            notifications: notifications.clone(),
            clock: clock.clone(),
            failure: failure.clone(),
            pools: [db.clone(), reserved.clone()],
        };
        let connection = listener.connect().await?;
        Ok(Self {
            creations: Batcher::start(Creations(reserved.clone())),
            appends: Batcher::start(Appends(reserved.clone(), notifier.clone())),
            versions: Batcher::start(Versions(db.clone())),
            listener: Mutex::new(Some(AbortOnDrop::spawn(listener.run(connection, outbox)))),
            db,
            reserved,
            notifier,
            notifications,
            clock,
            identity,
            failure,
        })
    }
}

#[async_trait]
impl Store for PostgresStore {
    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn is_shared(&self) -> bool {
        true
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
        let (games, versions): (Vec<_>, Vec<_>) =
            rules.iter().map(|rules| (&rules.game, i64::from(rules.version))).unzip();
        let (gap, manual_time) =
            (milliseconds(min_gap), self.clock.clock.manual_time().map(|now| now.0));
        let sql = "SELECT beat($1, $2, $3, $4)";
        self.reserved.rows(sql, &[&games, &versions, &gap, &manual_time]).await?;
        reads::outages(&self.reserved, known).await
    }

    async fn read(&self, id: &str) -> Result<ReadOutcome> {
        reads::session(&self.db, id).await
    }

    async fn read_after(&self, key: SessionKey, version: u64) -> Result<Option<Vec<Vec<u8>>>> {
        // There is usually nothing new, so check the version first. Those checks are batched.
        match self.versions.submit(key).await? {
            None => Ok(None),
            Some(head) if head <= version => Ok(Some(Vec::new())),
            Some(_) => reads::log(&self.db, key, version).await,
        }
    }

    async fn heads(&self, keys: &[SessionKey]) -> Result<Vec<(SessionKey, u64)>> {
        reads::heads(&self.db, keys).await
    }

    async fn created_by(&self, request: Hash) -> Result<Option<String>> {
        let sql = "SELECT id FROM sessions WHERE request = $1";
        Ok(self.db.column(sql, &[&&request[..]]).await?.pop())
    }

    async fn list(&self, query: Query) -> Result<Vec<SessionRow>> {
        if !query.game.as_deref().is_none_or(reads::is_storable_text) {
            return Ok(Vec::new());
        }
        list_query::list(self, query).await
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

    async fn current_cursor(&self) -> Result<Cursor> {
        feed::current_cursor(&self.db, self.identity).await
    }

    async fn open_sessions(&self, tenant: &str) -> Result<u64> {
        let sql = "SELECT count(*) FROM sessions
                   WHERE tenant = $1 AND status IN (1, 2) AND purge_at IS NULL";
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
