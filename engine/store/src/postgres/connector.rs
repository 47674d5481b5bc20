//! Opens connections to PostgreSQL, all with the same settings.

use std::future::poll_fn;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::task::JoinHandle;
use tokio_postgres::config::TargetSessionAttrs;
use tokio_postgres::{AsyncMessage, Client, Config, Error};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::database::with_timeout;
use super::{Address, tls};

/// The settings of every connection. Scans other than by index are turned off, because a statement
/// is planned only once, perhaps while the tables are still tiny.
const SETTINGS: &str = "
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') <> 'remote_apply';
    SET default_transaction_isolation = 'read committed';
    SET lock_timeout = '3s';
    SET statement_timeout = '4s';
    SET idle_in_transaction_session_timeout = '5s';
    SET tcp_user_timeout = '10s';
    SET tcp_keepalives_idle = 10;
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET max_parallel_workers_per_gather = 0;
    SET jit = off";

#[derive(Clone)]
pub(crate) struct Connector {
    pub address: Address,
    config: Config,
    tls: MakeRustlsConnect,
}

/// A connection that closes at once when dropped, even if the database does not answer.
pub(crate) struct Connection {
    pub client: Client,
    task: AbortOnDrop,
}

/// A task that is aborted when this handle is dropped.
pub(crate) struct AbortOnDrop(Option<JoinHandle<()>>);

impl AbortOnDrop {
    pub(crate) fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(Some(tokio::spawn(work)))
    }

    pub(crate) async fn stop(self) {
        let task = self.release();
        task.abort();
        _ = task.await;
    }

    fn release(mut self) -> JoinHandle<()> {
        self.0.take().expect("only this takes the handle")
    }
}

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(JoinHandle::abort);
    }
}

impl Connector {
    pub(crate) fn new(address: &Address) -> anyhow::Result<Self> {
        let mut config = address.config.clone();
        if let Some(password) = address.external_password()? {
            config.password(password);
        }
        config.application_name(address.config.get_application_name().unwrap_or("parlor"));
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        config.keepalives_idle(Duration::from_secs(10));
        // Short enough to try the next of several hosts within a call's deadline.
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(Duration::from_secs(2));
        }
        Ok(Self {
            address: address.clone(),
            config,
            tls: tls::connector(&address.certificate_check)?,
        })
    }

    /// Opens a connection for start-up work, with a longer timeout than calls have.
    pub(crate) async fn open_first(&self) -> crate::Result<Connection> {
        with_timeout(Duration::from_secs(15), async { Ok(self.open(|_| ()).await?) }).await
    }

    /// Opens a connection. `on_notification` is called with the payload of each `NOTIFY`.
    pub(crate) async fn open(
        &self,
        on_notification: impl Fn(&str) + Send + 'static,
    ) -> Result<Connection, Error> {
        let mut config = self.config.clone();
        // The file may be missing for a moment while it is replaced.
        if let Ok(Some(password)) = self.address.external_password() {
            config.password(password);
        }
        let (client, mut socket) = config.connect(self.tls.clone()).await?;
        let task = AbortOnDrop::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                if let AsyncMessage::Notification(notification) = message {
                    on_notification(notification.payload());
                }
            }
        });
        let connection = Connection { client, task };
        let settings = format!("SET search_path = \"{}\"; {SETTINGS}", self.address.schema);
        connection.client.batch_execute(&settings).await?;
        Ok(connection)
    }
}

impl deadpool_postgres::Connect for Connector {
    fn connect(&self, _: &Config) -> BoxFuture<'_, Result<(Client, JoinHandle<()>), Error>> {
        Box::pin(async {
            let Connection { client, task } = self.open(|_| ()).await?;
            Ok((client, task.release()))
        })
    }
}
