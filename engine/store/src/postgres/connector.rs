//! Opens connections, each set up alike.

use std::future::poll_fn;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::task::JoinHandle;
use tokio_postgres::config::TargetSessionAttrs;
use tokio_postgres::{AsyncMessage, Client, Config, Error};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::database::within;
use super::{Address, tls};

/// Plans are made once, perhaps while the tables are tiny, so they must always use an index.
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
pub struct Connector {
    pub address: Address,
    config: Config,
    tls: MakeRustlsConnect,
}

/// Closes at once when dropped, even if the database does not answer.
pub struct Connection {
    pub client: Client,
    task: Task,
}

/// Aborted when dropped.
pub struct Task(Option<JoinHandle<()>>);

impl Task {
    pub fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(Some(tokio::spawn(work)))
    }

    pub async fn stop(self) {
        let task = self.release();
        task.abort();
        _ = task.await;
    }

    fn release(mut self) -> JoinHandle<()> {
        self.0.take().expect("only this takes the handle")
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.iter().for_each(JoinHandle::abort);
    }
}

impl Connector {
    pub fn new(address: &Address) -> anyhow::Result<Self> {
        let mut config = address.config.clone();
        if let Some(password) = address.outside_password()? {
            config.password(password);
        }
        config.application_name(address.config.get_application_name().unwrap_or("parlor"));
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        config.keepalives_idle(Duration::from_secs(10));
        // Short enough to try the next of several hosts within a call's deadline.
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(Duration::from_secs(2));
        }
        Ok(Self { address: address.clone(), config, tls: tls::connector(&address.trust)? })
    }

    /// For the work done at the start, which can wait longer than a call.
    pub async fn open_first(&self) -> crate::Result<Connection> {
        within(Duration::from_secs(15), async { Ok(self.open(|_| ()).await?) }).await
    }

    /// `hear` gets the payload of each notification.
    pub async fn open(&self, hear: impl Fn(&str) + Send + 'static) -> Result<Connection, Error> {
        let mut config = self.config.clone();
        // The file may be missing for a moment while it is replaced.
        if let Ok(Some(password)) = self.address.outside_password() {
            config.password(password);
        }
        let (client, mut socket) = config.connect(self.tls.clone()).await?;
        let task = Task::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                if let AsyncMessage::Notification(notification) = message {
                    hear(notification.payload());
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
