//! The PostgreSQL store, which many engines can share. It uses one schema of a database.

mod address;
mod backfill;
mod batches;
mod certificate;
mod connection;
mod connector;
pub(super) mod copy;
mod database;
mod erasure;
mod feed;
mod heartbeats;
mod indexes;
mod inspection;
mod listener;
mod logs;
mod monitor;
mod parameters;
mod password;
mod player_erasure;
mod pool;
mod pools;
mod presence;
mod reads;
mod schema;
mod store;
mod tls;
pub(super) mod upgrade;
mod writes;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use address::Address;
use anyhow::Context;
use batches::{Batcher, CONCURRENT_BATCHES};
use connection::AbortOnDrop;
use connector::Connector;
use database::{Database, with_timeout};
pub(crate) use erasure::Erasure;
pub(crate) use inspection::Inspection;
use listener::{Listener, Notifier};
use parking_lot::Mutex;
use parlor_core::time::Clock;
use pool::{Abandoned, Pool};
use reads::Versions;
use tokio::sync::{broadcast, watch};
use writes::{Appends, Creations};

use super::clock::StoreClock;
use super::feed::StoreIdentity;
use super::{Notification, StoreError};

const GENERAL_CONNECTIONS: usize = 6;
/// One connection for each concurrent batch of creations and of appends, and one for the heartbeat.
const RESERVED_CONNECTIONS: usize = 2 * CONCURRENT_BATCHES + 1;
const QUEUED_NOTIFICATIONS: usize = 1024;
const MIGRATION_COMMIT_DEADLINE: Duration = Duration::from_secs(10);

pub(crate) struct PostgresStore {
    db: Database,
    /// A separate pool for commits and the heartbeat, so that slow reads cannot delay them.
    reserved: Database,
    creations: Batcher<Creations>,
    appends: Batcher<Appends>,
    versions: Batcher<Versions>,
    notifier: Notifier,
    notifications: broadcast::Sender<Notification>,
    clock: StoreClock,
    identity: StoreIdentity,
    /// The listener keeps this up to date.
    is_upgraded: Arc<AtomicBool>,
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
        let commit = async {
            let first = first;
            Ok(first.client.batch_execute("COMMIT").await?)
        };

        let (failure, abandoned) = (watch::Sender::new(None), Arc::new(Abandoned::default()));
        let [db, reserved] = [GENERAL_CONNECTIONS, RESERVED_CONNECTIONS].map(|size| {
            let pool = Pool::new(connector.clone(), identity, abandoned.clone(), size);
            Database::new(pool, failure.subscribe())
        });
        let clock = StoreClock::new(clock);
        let first_writes = async {
            with_timeout(MIGRATION_COMMIT_DEADLINE, commit).await?;
            heartbeats::beat(&reserved, &clock, &[], Duration::ZERO).await
        };
        if let Err(error) = first_writes.await {
            return Err(monitor::explain(&connector, error).await.into());
        }

        let is_upgraded =
            reserved.column::<bool>("SELECT is_upgraded FROM store", &[]).await? == [true];
        if !is_upgraded {
            tracing::warn!(
                "release 1 may still share this store, so what is new since then is refused; once \
                 no replica of release 1 is needed, run `parlor-engine store upgrade`"
            );
        }
        let is_upgraded = Arc::new(AtomicBool::new(is_upgraded));

        let (notifier, outbox) = Notifier::new();
        let notifications = broadcast::Sender::new(QUEUED_NOTIFICATIONS);
        let listener = Listener {
            connector,
            identity,
            engine_id: rand::random(),
            notifications: notifications.clone(),
            failure: failure.clone(),
            abandoned,
            is_upgraded: is_upgraded.clone(),
            general: db.clone(),
            reserved: reserved.clone(),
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
            is_upgraded,
            failure,
        })
    }
}
