//! One connection to PostgreSQL, and the settings that every connection has.

use std::future::poll_fn;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::task::JoinHandle;
use tokio_postgres::{AsyncMessage, Client, Socket};

use super::schema::NEWEST_FORMAT;
use crate::{Result, StoreError};

/// The feed needs the 64-bit transaction ids that came with this version.
const OLDEST_VERSION: u32 = 13;

/// Scans other than by index are turned off, because a statement is planned only once, perhaps
/// while the tables are still tiny.
const SETTINGS: &str = "
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') <> 'remote_apply';
    SET client_min_messages = warning;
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

/// A connection that closes at once when dropped, even if the database does not answer.
pub(crate) struct Connection {
    pub client: Client,
    _task: AbortOnDrop,
}

impl Connection {
    /// Takes over a new login. `on_message` is called with each notice and notification.
    pub(super) fn start<T: AsyncRead + AsyncWrite + Unpin + Send + 'static>(
        (client, mut socket): (Client, tokio_postgres::Connection<Socket, T>),
        on_message: impl Fn(AsyncMessage) + Send + 'static,
    ) -> Result<Self> {
        check_version(socket.parameter("server_version").unwrap_or_default())?;
        let task = AbortOnDrop::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                on_message(message);
            }
        });
        Ok(Self { client, _task: task })
    }

    pub(super) async fn apply_settings(&self, schema: &str) -> Result<()> {
        let sql = format!(
            "SET search_path = \"{schema}\"; SET parlor.format = {NEWEST_FORMAT}; {SETTINGS}"
        );
        Ok(self.client.batch_execute(&sql).await?)
    }

    /// The id of the server's process for this connection. Asking leaves nothing behind in it.
    pub(super) async fn backend(&self) -> Result<i32> {
        Ok(self.client.query_typed_one("SELECT pg_backend_pid()", &[]).await?.try_get(0)?)
    }
}

fn check_version(version: &str) -> Result<()> {
    let major = version.split(|character: char| !character.is_ascii_digit()).next();
    match major.and_then(|major| major.parse::<u32>().ok()) {
        Some(major) if major < OLDEST_VERSION => Err(StoreError::Unavailable(format!(
            "the server is PostgreSQL {version}, and the engine needs {OLDEST_VERSION} or later"
        ))),
        _ => Ok(()),
    }
}

/// A task that is aborted when this handle is dropped.
pub(crate) struct AbortOnDrop(JoinHandle<()>);

impl AbortOnDrop {
    pub(crate) fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(tokio::spawn(work))
    }

    pub(crate) async fn stop(mut self) {
        self.0.abort();
        _ = (&mut self.0).await;
    }
}

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}
