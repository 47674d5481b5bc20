//! Runs single statements on a pool's connections, each as its own transaction and with a timeout.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio_postgres::Row;
use tokio_postgres::types::ToSql;

use super::pool::{Lease, Pool};
use crate::{Result, StoreError};

/// This is longer than the database's `statement_timeout`, so it is reached only if the database
/// does not answer at all.
const DEADLINE: Duration = Duration::from_secs(5);

pub(crate) type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

/// Holds an error while the database is unreachable. Calls then fail with it at once.
pub(crate) type Failure = watch::Receiver<Option<StoreError>>;

#[derive(Clone)]
pub(crate) struct Database {
    pool: Arc<Pool>,
    failure: Failure,
    extra_column: Option<Arc<ExtraColumn>>,
}

pub(crate) type Param = Box<dyn ToSql + Send + Sync>;

/// An expression to add to a statement that ends with the columns of its `SELECT`.
pub(crate) struct ExtraColumn {
    /// `$ARGUMENTS` stands for all of the arguments, which follow the statement's own.
    pub sql: &'static str,
    pub arguments: Vec<Param>,
}

impl Database {
    pub(crate) fn new(pool: Pool, failure: Failure) -> Self {
        Self { pool: Arc::new(pool), failure, extra_column: None }
    }

    /// A handle to the same pool, whose statements also work out this column.
    pub(crate) fn with_extra_column(&self, column: ExtraColumn) -> Self {
        Self { extra_column: Some(Arc::new(column)), ..self.clone() }
    }

    pub(crate) async fn rows(&self, sql: &str, params: Params<'_>) -> Result<Vec<Row>> {
        let Some(extra) = &self.extra_column else { return self.run(sql, params).await };
        let mut all = params.to_vec();
        all.extend(extra.arguments.iter().map(|it| &**it as &(dyn ToSql + Sync)));
        let numbers: Vec<_> = (params.len() + 1..=all.len()).map(|it| format!("${it}")).collect();
        self.run(&format!("{sql}, {}", extra.sql.replace("$ARGUMENTS", &numbers.join(", "))), &all)
            .await
    }

    async fn run(&self, sql: &str, params: Params<'_>) -> Result<Vec<Row>> {
        let (mut lease, mut failure) = (None, self.failure.clone());
        let work = async { lease.insert(self.pool.lease().await?).query(sql, params).await };
        let failed = async {
            let failure = failure.wait_for(Option::is_some).await;
            failure.ok().and_then(|failure| failure.clone()).unwrap_or_else(StoreError::closed)
        };
        let outcome = tokio::select! {
            biased;
            error = failed => Err(error),
            outcome = with_timeout(DEADLINE, work) => outcome,
        };
        outcome.inspect_err(|_| lease.into_iter().for_each(Lease::give_up))
    }

    /// Checks that the server can commit, even while calls are being refused.
    pub(crate) async fn confirm_server(&self) -> Result<()> {
        let mut lease = None;
        let work = async { lease.insert(self.pool.lease().await?).confirm_server().await };
        let outcome = with_timeout(DEADLINE, work).await;
        outcome.inspect_err(|_| lease.into_iter().for_each(Lease::give_up))
    }

    pub(crate) async fn row(&self, sql: &str, params: Params<'_>) -> Result<Row> {
        self.rows(sql, params)
            .await?
            .pop()
            .ok_or_else(|| StoreError::Unavailable("a row is missing".into()))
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
        self.pool.close_connections();
    }
}

pub(crate) async fn with_timeout<T>(
    deadline: Duration,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let late =
        |_| StoreError::Unavailable(format!("PostgreSQL did not answer within {deadline:?}"));
    tokio::time::timeout(deadline, work).await.map_err(late)?
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        // The detail of the database's error may quote a row, and so a secret.
        Self::Unavailable(match (error.as_db_error(), error.source()) {
            (Some(error), _) => format!("PostgreSQL: {}", error.message()),
            (None, Some(cause)) => format!("PostgreSQL: {error}: {cause}"),
            (None, None) => format!("PostgreSQL: {error}"),
        })
    }
}
