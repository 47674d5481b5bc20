//! A pool whose limit holds on the server too, and which shows only commits that are replicated.
//!
//! Closing a socket does not end a commit that waits for a disk or for a synchronous standby. So a
//! connection that the engine gives up on keeps its place in the pool until the server is done
//! with it.
//!
//! If that wait is cancelled, or the server restarts, the commit becomes visible although no
//! standby has it. So a connection makes a commit of its own before it is first used, and again
//! after any commit whose outcome is unknown. Once that is replicated, so is everything before it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio_postgres::error::Severity;
use tokio_postgres::{AsyncMessage, Row, Statement};

use super::connection::Connection;
use super::connector::Connector;
use super::database::Params;
use crate::feed::StoreIdentity;
use crate::{Result, StoreError};

/// The function in PostgreSQL that warns of a cancelled wait for a standby. The commit then reports
/// success. Unlike the warning's text, this is never translated.
const STANDBY_WAIT: &str = "SyncRepWaitForLSN";

/// The statements whose outcome is unknown. An engine's pools share this.
#[derive(Default)]
pub(crate) struct Abandoned {
    /// It rises whenever the connections must confirm the server again.
    doubts: AtomicU64,
    /// The server's processes that may still be running one, and their places in the pools.
    backends: Mutex<Vec<(i32, OwnedSemaphorePermit)>>,
    pub added: Notify,
}

impl Abandoned {
    pub(crate) fn backends(&self) -> Vec<i32> {
        self.backends.lock().iter().map(|&(backend, _)| backend).collect()
    }

    pub(crate) fn release(&self, finished: &[i32]) {
        self.backends.lock().retain(|(backend, _)| !finished.contains(backend));
    }

    pub(crate) fn require_confirmation(&self) {
        self.doubts.fetch_add(1, SeqCst);
    }
}

pub(crate) struct Pool {
    connector: Connector,
    identity: StoreIdentity,
    abandoned: Arc<Abandoned>,
    places: Arc<Semaphore>,
    idle: Mutex<Vec<Pooled>>,
    /// Connections from an earlier generation are not used again.
    generation: AtomicU64,
}

struct Pooled {
    connection: Connection,
    backend: i32,
    generation: u64,
    /// The value of [`Abandoned::doubts`] when it last confirmed the server.
    confirmed_at: Option<u64>,
    skipped_standby: Arc<AtomicBool>,
    statements: HashMap<String, Statement>,
}

impl Pool {
    pub(crate) fn new(
        connector: Connector,
        identity: StoreIdentity,
        abandoned: Arc<Abandoned>,
        size: usize,
    ) -> Self {
        let places = Arc::new(Semaphore::new(size));
        Self {
            connector,
            identity,
            abandoned,
            places,
            idle: Mutex::default(),
            generation: 0.into(),
        }
    }

    pub(crate) async fn lease(&self) -> Result<Lease<'_>> {
        let place = self.places.clone().acquire_owned().await.map_err(|_| StoreError::closed())?;
        let idle = std::iter::from_fn(|| self.idle.lock().pop()).find(|it| self.is_usable(it));
        let pooled = match idle {
            Some(pooled) => pooled,
            None => self.open().await?,
        };
        Ok(Lease { pool: self, held: Some((pooled, place)), is_in_doubt: false })
    }

    /// Closes the idle connections now, and the others when they are returned.
    pub(crate) fn close_connections(&self) {
        self.generation.fetch_add(1, SeqCst);
        self.idle.lock().clear();
    }

    fn is_usable(&self, pooled: &Pooled) -> bool {
        pooled.generation == self.generation.load(SeqCst)
            && !pooled.connection.client.is_closed()
            && !pooled.skipped_standby.load(SeqCst)
    }

    async fn open(&self) -> Result<Pooled> {
        let generation = self.generation.load(SeqCst);
        let skipped_standby = Arc::new(AtomicBool::new(false));
        let (skipped, abandoned) = (skipped_standby.clone(), self.abandoned.clone());
        let on_message = move |message| {
            if matches!(message, AsyncMessage::Notice(it) if it.routine() == Some(STANDBY_WAIT)) {
                skipped.store(true, SeqCst);
                abandoned.require_confirmation();
            }
        };
        let connection = self.connector.open_another(on_message).await?;
        let (backend, statements) = (connection.backend().await?, HashMap::new());
        Ok(Pooled {
            connection,
            backend,
            generation,
            confirmed_at: None,
            skipped_standby,
            statements,
        })
    }
}

/// A connection in use. It returns to its pool when this is dropped.
pub(crate) struct Lease<'a> {
    pool: &'a Pool,
    held: Option<(Pooled, OwnedSemaphorePermit)>,
    /// Whether a statement was sent, and neither its success nor its failure is known.
    is_in_doubt: bool,
}

impl Lease<'_> {
    pub(crate) async fn query(&mut self, sql: &str, params: Params<'_>) -> Result<Vec<Row>> {
        self.confirm_server().await?;
        self.run(sql, params).await
    }

    pub(crate) async fn confirm_server(&mut self) -> Result<()> {
        let doubts = Some(self.pool.abandoned.doubts.load(SeqCst));
        if self.pooled().confirmed_at == doubts {
            return Ok(());
        }
        let rows = self.run("SELECT confirm_server()", &[]).await?;
        if rows.first().map(|row| row.try_get(0)).transpose()? != Some(self.pool.identity.0) {
            return Err(StoreError::Unavailable(
                "the database now holds another store; restart the engine".into(),
            ));
        }
        self.pooled().confirmed_at = doubts;
        Ok(())
    }

    /// Ends the lease after a failure. The connection is closed if its statement may be running.
    pub(crate) fn give_up(mut self) {
        if self.is_in_doubt
            && let Some((pooled, place)) = self.held.take()
        {
            let abandoned = &self.pool.abandoned;
            abandoned.require_confirmation();
            abandoned.backends.lock().push((pooled.backend, place));
            abandoned.added.notify_one();
        }
    }

    async fn run(&mut self, sql: &str, params: Params<'_>) -> Result<Vec<Row>> {
        self.is_in_doubt = true;
        let outcome = self.pooled().query(sql, params).await;
        if self.pooled().skipped_standby.load(SeqCst) {
            return Err(StoreError::Unavailable(
                "a commit's wait for a synchronous standby was cancelled".into(),
            ));
        }
        let is_rolled_back = |error: &tokio_postgres::Error| {
            error.as_db_error().is_some_and(|it| it.parsed_severity() == Some(Severity::Error))
        };
        self.is_in_doubt = outcome.as_ref().is_err_and(|error| !is_rolled_back(error));
        Ok(outcome?)
    }

    fn pooled(&mut self) -> &mut Pooled {
        &mut self.held.as_mut().expect("it is taken only when the lease ends").0
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        // The place is freed last, or its next holder might open one connection too many.
        if let Some((pooled, _place)) = self.held.take()
            && self.pool.is_usable(&pooled)
        {
            self.pool.idle.lock().push(pooled);
        }
    }
}

impl Pooled {
    async fn query(
        &mut self,
        sql: &str,
        params: Params<'_>,
    ) -> std::result::Result<Vec<Row>, tokio_postgres::Error> {
        let client = &self.connection.client;
        if !self.statements.contains_key(sql) {
            self.statements.insert(sql.to_owned(), client.prepare(sql).await?);
        }
        let outcome = client.query(&self.statements[sql], params).await;
        if outcome.is_err() {
            // A migration may have made it invalid.
            self.statements.remove(sql);
        }
        outcome
    }
}
