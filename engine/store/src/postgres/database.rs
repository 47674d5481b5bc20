//! A connection pool that runs single statements, each as its own transaction and with a timeout.

use std::error::Error;
use std::time::Duration;

use deadpool_postgres::{Manager, ManagerConfig, Object, Pool, PoolError};
use tokio::sync::watch;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Config, Row};

use super::connector::Connector;
use crate::{Result, StoreError};

/// This is longer than the database's `statement_timeout`, so it is reached only if the database
/// does not answer at all.
const DEADLINE: Duration = Duration::from_secs(5);

pub(crate) type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

/// Holds an error while the database is unreachable. Calls then fail with it at once.
pub(crate) type Failure = watch::Receiver<Option<StoreError>>;

#[derive(Clone)]
pub(crate) struct Database {
    pool: Pool,
    failure: Failure,
}

impl Database {
    pub(crate) fn new(connector: Connector, size: usize, failure: Failure) -> anyhow::Result<Self> {
        let manager = Manager::from_connect(Config::new(), connector, ManagerConfig::default());
        Ok(Self { pool: Pool::builder(manager).max_size(size).build()?, failure })
    }

    pub(crate) async fn rows(&self, sql: &str, params: Params<'_>) -> Result<Vec<Row>> {
        let (mut checked_out, mut failure) = (None, self.failure.clone());
        let work = async {
            let client = checked_out.insert(self.pool.get().await?);
            Ok(client.query(&client.prepare_cached(sql).await?, params).await?)
        };
        let failed = async {
            let failure = failure.wait_for(Option::is_some).await;
            failure.ok().and_then(|failure| failure.clone()).unwrap_or_else(StoreError::closed)
        };
        let outcome = tokio::select! {
            biased;
            error = failed => Err(error),
            outcome = with_timeout(DEADLINE, work) => outcome,
        };
        if outcome.is_err() {
            drop(checked_out.map(Object::take));
        }
        outcome
    }

    pub(crate) async fn row(&self, sql: &str, params: Params<'_>) -> Result<Row> {
        self.rows(sql, params).await?.pop().ok_or_else(|| StoreError("a row is missing".into()))
    }

    /// The first value of every row.
    pub(crate) async fn column<T>(&self, sql: &str, params: Params<'_>) -> Result<Vec<T>>
    where
        T: tokio_postgres::types::FromSqlOwned,
    {
        self.rows(sql, params).await?.iter().map(|row| Ok(row.try_get(0)?)).collect()
    }

    /// Closes the idle connections. After a failure they may be dead, and each would make one call
    /// wait for its whole timeout.
    pub(crate) fn drop_idle_connections(&self) {
        _ = self.pool.retain(|_, _| false);
    }
}

pub(crate) async fn with_timeout<T>(
    deadline: Duration,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let late = |_| StoreError(format!("PostgreSQL did not answer within {deadline:?}"));
    tokio::time::timeout(deadline, work).await.map_err(late)?
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        // The detail of the database's error may quote a row, and so a secret.
        Self(match (error.as_db_error(), error.source()) {
            (Some(error), _) => format!("PostgreSQL: {}", error.message()),
            (None, Some(cause)) => format!("PostgreSQL: {error}: {cause}"),
            (None, None) => format!("PostgreSQL: {error}"),
        })
    }
}

impl From<PoolError> for StoreError {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) => error.into(),
            other => Self(other.to_string()),
        }
    }
}
