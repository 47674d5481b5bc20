//! The one connection that is always open.
//!
//! It sends and receives notifications between engines. It also checks the server, and decides
//! when calls are refused because it cannot be used. It never writes, so it never gets stuck.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use data_encoding::BASE64;
use tokio::sync::{broadcast, mpsc, watch};
use tokio_postgres::AsyncMessage;

use super::connection::Connection;
use super::connector::Connector;
use super::database::{Database, with_timeout};
use super::monitor::{Monitor, ServerState, standby_missing};
use super::pool::Abandoned;
use super::schema::Lock;
use crate::feed::StoreIdentity;
use crate::{Notification, Result, SessionKey, StoreError};

const PING_INTERVAL: Duration = Duration::from_millis(500);
const RETRY_INTERVAL: Duration = Duration::from_millis(100);
const DEADLINE: Duration = Duration::from_secs(3);
const QUEUED_BATCHES: usize = 256;

/// A payload must be under 8,000 bytes.
const HEADS_PER_NOTIFICATION: usize = 350;

type Heads = Vec<(SessionKey, u64)>;

/// Queues notifications of this engine's commits, for the listener to send.
#[derive(Clone)]
pub(crate) struct Notifier(mpsc::Sender<Heads>);

impl Notifier {
    pub(crate) fn new() -> (Self, mpsc::Receiver<Heads>) {
        let (sender, receiver) = mpsc::channel(QUEUED_BATCHES);
        (Self(sender), receiver)
    }

    /// If the queue is full the notification is dropped, so that a commit never waits.
    pub(crate) fn notify(&self, heads: Heads) {
        _ = self.0.try_send(heads);
    }
}

pub(crate) struct Listener {
    pub connector: Connector,
    pub identity: StoreIdentity,
    /// A random number, by which an engine recognises and ignores its own notifications.
    pub engine_id: u64,
    pub notifications: broadcast::Sender<Notification>,
    pub failure: watch::Sender<Option<StoreError>>,
    pub abandoned: Arc<Abandoned>,
    pub is_upgraded: Arc<AtomicBool>,
    pub general: Database,
    pub reserved: Database,
}

impl Listener {
    pub(crate) async fn connect(&self) -> Result<Connection> {
        let (notifications, engine_id) = (self.notifications.clone(), self.engine_id);
        let on_message = move |message| {
            if let AsyncMessage::Notification(sent) = message
                && let Some(notification) = decode(engine_id, sent.payload())
            {
                _ = notifications.send(notification);
            }
        };
        let in_use = Lock::InUse.key(&self.connector.address.schema);
        let listen = format!("SELECT pg_advisory_lock_shared({in_use}); LISTEN {}", self.channel());
        let connection = self.connector.open(on_message).await?;
        with_timeout(DEADLINE, async { Ok(connection.client.batch_execute(&listen).await?) })
            .await?;
        Ok(connection)
    }

    /// Runs until every `Notifier` is dropped, and reconnects whenever the connection fails.
    pub(crate) async fn run(self, mut connection: Connection, mut outbox: mpsc::Receiver<Heads>) {
        let mut has_reconnected = false;
        while let Err(error) = self.serve(&connection, &mut outbox, has_reconnected).await {
            // If only this connection was closed, the others may still work. A timeout means that
            // the database is unreachable.
            if !connection.client.is_closed() {
                self.fail(error);
                tokio::time::sleep(RETRY_INTERVAL).await;
            }
            drop(connection);
            connection = loop {
                match self.connect().await {
                    Ok(connection) => break connection,
                    Err(error) => self.fail(error),
                }
                tokio::time::sleep(RETRY_INTERVAL).await;
            };
            // This may be another server.
            self.drop_idle_connections();
            has_reconnected = true;
        }
    }

    fn fail(&self, error: StoreError) {
        self.drop_idle_connections();
        let previous = self.failure.send_replace(Some(error.clone()));
        // A missing standby is worth a line even after another cause, since it needs the operator.
        if previous.is_none_or(|previous| error != previous && error == standby_missing()) {
            tracing::warn!("the store is out of reach: {error}");
        }
    }

    fn drop_idle_connections(&self) {
        self.general.drop_idle_connections();
        self.reserved.drop_idle_connections();
    }

    /// Refuses calls while the server cannot commit, and admits them again once it has.
    async fn check(&self, monitor: &mut Monitor<'_>, has_reconnected: bool) -> Result<()> {
        let was_interrupted = has_reconnected || self.failure.borrow().is_some();
        let state = with_timeout(DEADLINE, monitor.check(&self.abandoned)).await?;
        let was_upgraded = self.is_upgraded.swap(monitor.is_upgraded, Ordering::Relaxed);
        if monitor.is_upgraded && !was_upgraded {
            tracing::info!("the store's upgrade is finished");
        }
        let confirmed = match state {
            ServerState::Working if !was_interrupted => return Ok(()),
            ServerState::StandbyMissing => Err(standby_missing()),
            ServerState::Working | ServerState::Unconfirmed => {
                self.abandoned.require_confirmation();
                self.reserved.confirm_server().await
            }
        };
        match confirmed {
            Ok(()) => {
                if self.failure.send_replace(None).is_some() {
                    tracing::info!("the store answers again");
                }
                _ = self.notifications.send(Notification::Missed);
            }
            Err(error) => self.fail(error),
        }
        Ok(())
    }

    async fn serve(
        &self,
        connection: &Connection,
        outbox: &mut mpsc::Receiver<Heads>,
        has_reconnected: bool,
    ) -> Result<()> {
        let prepare = connection.client.prepare("SELECT pg_notify($1, unnest($2::text[]))");
        let notify = with_timeout(DEADLINE, async { Ok(prepare.await?) }).await?;
        let mut monitor = with_timeout(DEADLINE, Monitor::new(&connection.client)).await?;
        self.check(&mut monitor, has_reconnected).await?;
        let (channel, mut batches) = (self.channel(), Vec::new());
        let mut pings = tokio::time::interval(PING_INTERVAL);
        pings.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                _ = pings.tick() => self.check(&mut monitor, false).await?,
                () = self.abandoned.added.notified() => self.check(&mut monitor, false).await?,
                count = outbox.recv_many(&mut batches, QUEUED_BATCHES) => {
                    if count == 0 {
                        return Ok(());
                    }
                    let payloads = encode(self.engine_id, &std::mem::take(&mut batches).concat());
                    let send = async {
                        match connection.client.execute(&notify, &[&channel, &payloads]).await {
                            // An error from the database itself is ignored. Another client that
                            // never reads can fill its notification queue.
                            Err(error) if error.as_db_error().is_none() => Err(error.into()),
                            _ => Ok(()),
                        }
                    };
                    with_timeout(DEADLINE, send).await?;
                }
            }
        }
    }

    fn channel(&self) -> String {
        format!("parlor_{:x}", self.identity.0)
    }
}

/// Each payload is a list of eight-byte numbers in Base64: the engine's id, then pairs of session
/// key and version.
fn encode(engine_id: u64, heads: &[(SessionKey, u64)]) -> Vec<String> {
    let payload = |heads: &[(SessionKey, u64)]| {
        let pairs = heads.iter().flat_map(|&(key, version)| [key.0 as u64, version]);
        let numbers = [engine_id].into_iter().chain(pairs);
        BASE64.encode(&numbers.flat_map(u64::to_be_bytes).collect::<Vec<_>>())
    };
    heads.chunks(HEADS_PER_NOTIFICATION).map(payload).collect()
}

fn decode(engine_id: u64, payload: &str) -> Option<Notification> {
    let bytes = BASE64.decode(payload.as_bytes()).ok()?;
    let (sender, numbers) = bytes.as_chunks().0.split_first()?;
    let heads = (numbers.as_chunks().0.iter())
        .map(|&[key, version]| (SessionKey(i64::from_be_bytes(key)), u64::from_be_bytes(version)));
    (*sender != engine_id.to_be_bytes()).then(|| Notification::Changed(heads.collect()))
}
