//! Asks the server what the engine's other connections cannot tell: whether it still accepts
//! writes, which abandoned statements still run, and whether commits are stuck.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tokio_postgres::{Client, Statement};

use super::connector::Connector;
use super::database::with_timeout;
use super::pool::Abandoned;
use crate::{Result, StoreError};

/// A commit that has waited this long for a standby is stuck. With the time between two checks,
/// this is less than a statement's deadline.
const MAX_STANDBY_WAIT: Duration = Duration::from_millis(2500);

const STANDBY_MISSING: &str = "PostgreSQL's commits are waiting for a synchronous standby; bring \
                               it back, or change synchronous_standby_names";

pub(super) enum ServerState {
    Working,
    /// The store has been restored, or the server restarted, since it was last confirmed.
    Unconfirmed,
    StandbyMissing,
}

pub(super) struct Monitor<'a> {
    client: &'a Client,
    statement: Statement,
    /// When each commit that is waiting for a standby was first seen to.
    waiting_since: HashMap<String, Instant>,
    /// As of the last check.
    pub is_upgraded: bool,
}

impl<'a> Monitor<'a> {
    pub(super) async fn new(client: &'a Client) -> Result<Self> {
        let statement = client.prepare(include_str!("statements/monitor.sql")).await?;
        Ok(Self { client, statement, waiting_since: HashMap::new(), is_upgraded: false })
    }

    /// Also frees the pools' places of the abandoned statements that have ended.
    pub(super) async fn check(&mut self, abandoned: &Abandoned) -> Result<ServerState> {
        let row = self.client.query_one(&self.statement, &[&abandoned.backends()]).await?;
        if row.try_get("is_read_only")? {
            return Err(StoreError::Unavailable("PostgreSQL no longer accepts writes".into()));
        }
        self.is_upgraded = row.try_get("is_upgraded")?;
        abandoned.release(&row.try_get::<_, Vec<i32>>("finished")?);
        let now = Instant::now();
        let waiting = row.try_get::<_, Vec<String>>("waiting")?.into_iter().map(|commit| {
            let since = self.waiting_since.get(&commit).copied().unwrap_or(now);
            (commit, since)
        });
        self.waiting_since = waiting.collect();
        Ok(if self.waiting_since.values().any(|&since| now - since >= MAX_STANDBY_WAIT) {
            ServerState::StandbyMissing
        } else if row.try_get("is_epoch_current")? {
            ServerState::Working
        } else {
            ServerState::Unconfirmed
        })
    }
}

pub(super) fn standby_missing() -> StoreError {
    StoreError::Unavailable(STANDBY_MISSING.into())
}

/// Adds the likely cause to the failure of a commit at start-up, if that is a missing standby.
pub(super) async fn explain(connector: &Connector, error: StoreError) -> StoreError {
    let sql = "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep'
                              AND query_start < now() - interval '2s')";
    let is_missing = with_timeout(connector.address.connect_timeout, async {
        let connection = connector.open_another(|_| ()).await?;
        Ok(connection.client.query_one_scalar::<bool, _>(sql, &[]).await?)
    });
    match is_missing.await {
        Ok(true) => StoreError::Unavailable(format!("{STANDBY_MISSING} ({error})")),
        Ok(false) | Err(_) => error,
    }
}
