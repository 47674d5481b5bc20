//! The store that many engines share: one schema of a PostgreSQL database.

mod address;
mod batches;
mod clock;
mod connector;
mod database;
mod feed;
mod indexes;
mod listener;
pub(super) mod load;
mod reads;
mod schema;
mod tls;
mod writes;

use std::sync::Arc;
use std::time::Duration;

pub use address::Address;
use anyhow::Context;
use async_trait::async_trait;
use batches::{Batches, LANES};
use clock::DatabaseClock;
use connector::{Connector, Task};
use database::Database;
use listener::{Announcer, Listener};
use parking_lot::Mutex;
use parlor_core::time::{Clock, Timestamp, milliseconds};
use reads::Versions;
use tokio::sync::{broadcast, watch};
use writes::{Appends, Creations};

use super::feed::Identity;
use super::{
    Append, Changes, Cursor, Deletion, Hash, Listed, NewSession, Notification, Outage, Query,
    Result, RulesId, SessionKey, Store, StoreError, Stored, Written, search, signed,
};

const GENERAL_CONNECTIONS: usize = 6;
/// One for each lane of creations and of appends, and one for the heartbeat.
const RESERVED_CONNECTIONS: usize = 2 * LANES + 1;
const QUEUED_NOTIFICATIONS: usize = 1024;

pub struct PostgresStore {
    db: Database,
    /// Slow reads cannot take these connections.
    reserved: Database,
    creations: Batches<Creations>,
    appends: Batches<Appends>,
    versions: Batches<Versions>,
    announcer: Announcer,
    notifications: broadcast::Sender<Notification>,
    clock: Arc<DatabaseClock>,
    identity: Identity,
    listener: Mutex<Option<Task>>,
    failure: watch::Sender<Option<StoreError>>,
}

impl PostgresStore {
    /// Creates the schema or migrates it. Refuses one that is foreign or too new.
    pub async fn open(address: &Address, clock: Clock) -> anyhow::Result<Self> {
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
        let (announcer, outbox) = Announcer::new();
        let notifications = broadcast::Sender::new(QUEUED_NOTIFICATIONS);
        let clock = Arc::new(DatabaseClock::new(clock));
        let listener = Listener {
            connector,
            identity,
            engine: rand::random(),
            notifications: notifications.clone(),
            clock: clock.clone(),
            failure: failure.clone(),
            pools: [db.clone(), reserved.clone()],
        };
        let connection = listener.connect().await?;
        Ok(Self {
            creations: Batches::start(Creations(reserved.clone())),
            appends: Batches::start(Appends(reserved.clone(), announcer.clone())),
            versions: Batches::start(Versions(db.clone())),
            listener: Mutex::new(Some(Task::spawn(listener.keep(connection, outbox)))),
            db,
            reserved,
            announcer,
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
        self.creations.ask(session).await
    }

    async fn append(&self, append: Append) -> Result<Written> {
        self.appends.ask(append).await
    }

    async fn postpone(
        &self,
        key: SessionKey,
        expected_version: u64,
        due: Option<Timestamp>,
    ) -> Result<Written> {
        writes::postpone(&self.db, key, expected_version, due).await
    }

    async fn delete(&self, deletion: Deletion) -> Result<Written> {
        let written = writes::delete(&self.db, &deletion).await?;
        if written == Written::Stored {
            self.announcer.announce(vec![(deletion.key, u64::MAX)]);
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
        let (gap, set_time) = (milliseconds(min_gap), self.clock.clock.set_time().map(|now| now.0));
        let sql = "SELECT beat($1, $2, $3, $4)";
        self.reserved.rows(sql, &[&games, &versions, &gap, &set_time]).await?;
        reads::outages(&self.reserved, known).await
    }

    async fn read(&self, id: &str) -> Result<Stored> {
        reads::session(&self.db, id).await
    }

    async fn read_after(&self, key: SessionKey, version: u64) -> Result<Option<Vec<Vec<u8>>>> {
        // Nearly always there is nothing new, and one statement can tell that to many.
        match self.versions.ask(key).await? {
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

    async fn list(&self, query: Query) -> Result<Vec<Listed>> {
        if !query.game.as_deref().is_none_or(reads::can_be_stored) {
            return Ok(Vec::new());
        }
        search::list(self, query).await
    }

    async fn due(&self, until: Timestamp, rules: &[RulesId], limit: usize) -> Result<Vec<String>> {
        reads::due(&self.db, until, rules, limit).await
    }

    async fn ended_before(&self, time: Timestamp, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT id FROM sessions WHERE ended_at < $1 ORDER BY ended_at LIMIT $2";
        self.db.column(sql, &[&time.0, &signed(limit)]).await
    }

    async fn changes(&self, tenant: &str, after: &Cursor, limit: usize) -> Result<Option<Changes>> {
        feed::changes(&self.db, self.identity, tenant, after, limit).await
    }

    async fn present_cursor(&self) -> Result<Cursor> {
        feed::present_cursor(&self.db, self.identity).await
    }

    async fn open_sessions(&self, tenant: &str) -> Result<u64> {
        let sql = "SELECT count(*) FROM sessions
                   WHERE tenant = $1 AND status IN (1, 2) AND purge_at IS NULL";
        Ok(self.db.row(sql, &[&tenant]).await?.try_get::<_, i64>(0)?.unsigned_abs())
    }

    async fn recent_sessions(&self, game: &str, version: u32, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT id FROM sessions WHERE game = $1 AND rules_version = $2
                   AND purge_at IS NULL ORDER BY -key LIMIT $3";
        self.db.column(sql, &[&game, &i64::from(version), &signed(limit)]).await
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
