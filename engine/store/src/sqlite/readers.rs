//! A small pool of read-only connections, which run alongside the writer.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::Connection;
use tokio::sync::Semaphore;

use super::CACHED_STATEMENTS;
use crate::{Result, StoreError};

const CONNECTIONS: u32 = 4;

pub(crate) struct Readers {
    idle: Mutex<Vec<Connection>>,
    permits: Arc<Semaphore>,
}

impl Readers {
    pub(crate) fn open(path: &Path) -> rusqlite::Result<Self> {
        let open = |_| {
            let connection = Connection::open(path)?;
            connection.pragma_update(None, "query_only", true)?;
            connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
            Ok(connection)
        };
        let idle = (0..CONNECTIONS).map(open).collect::<rusqlite::Result<_>>()?;
        Ok(Self { idle: Mutex::new(idle), permits: Arc::new(Semaphore::new(CONNECTIONS as usize)) })
    }

    /// Runs `read` on one snapshot of the store.
    pub(crate) async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit =
            self.permits.clone().acquire_owned().await.map_err(|_| StoreError::closed())?;
        let readers = self.clone();
        let work = tokio::task::spawn_blocking(move || {
            let mut connection = readers.idle.lock().pop().ok_or_else(StoreError::closed)?;
            let output = connection.transaction().and_then(|snapshot| read(&snapshot));
            readers.idle.lock().push(connection);
            drop(permit);
            Ok(output?)
        });
        work.await.map_err(|error| StoreError::Unavailable(error.to_string()))?
    }

    /// Closes the connections. The writer's must close last, so that it merges the write-ahead log
    /// into the file.
    pub(crate) async fn close(&self) {
        let _all_returned = self.permits.acquire_many(CONNECTIONS).await;
        self.permits.close();
        self.idle.lock().clear();
    }
}
