//! The default store: one SQLite file in WAL mode, synced at every commit.

mod file;
mod readers;
mod reads;
mod writer;
mod writes;

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use async_trait::async_trait;

use super::{
    Append, Deletion, Hash, Listed, NewSession, Query, Result, SessionKey, Store, StoreError,
    Stored, Written,
};
use crate::time::Timestamp;
use readers::Readers;
use writer::Writer;

/// Selects the `number` and `data` of the commits of session `?1`, as `log`.
const WITH_LOG: &str = "WITH RECURSIVE log AS (
    SELECT commits.* FROM heads JOIN commits ON number = last_commit WHERE session = ?1
    UNION ALL
    SELECT commits.* FROM log JOIN commits ON commits.number = log.previous
    WHERE commits.number < log.number)";

pub struct SqliteStore {
    readers: Arc<Readers>,
    writer: Writer,
}

impl SqliteStore {
    /// Creates the file or migrates it. Refuses one that is in use, foreign or too new.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let open = || -> anyhow::Result<Self> {
            let file = file::open(path)?;
            let readers = Arc::new(Readers::open(&file.path)?);
            Ok(Self { readers, writer: Writer::start(file)? })
        };
        open().with_context(|| format!("cannot open the store {}", path.display()))
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self(error.to_string())
    }
}

#[async_trait]
impl Store for SqliteStore {
    async fn create(&self, session: NewSession) -> Result<Option<SessionKey>> {
        self.writer.write(move |db| writes::create(db, &session)).await
    }

    async fn append(&self, append: Append) -> Result<Written> {
        self.writer.write(move |db| writes::append(db, &append)).await
    }

    async fn delete(&self, deletion: Deletion) -> Result<Written> {
        self.writer.write(move |db| writes::delete(db, &deletion)).await
    }

    async fn purge(&self, now: Timestamp) -> Result<()> {
        self.writer.write(move |db| writes::purge(db, now)).await
    }

    async fn read(&self, id: &str) -> Result<Stored> {
        let id = id.to_owned();
        self.readers.read(move |db| reads::session(db, &id)).await
    }

    async fn created_by(&self, request: Hash) -> Result<Option<String>> {
        self.readers.read(move |db| reads::created_by(db, request)).await
    }

    async fn list(&self, query: Query) -> Result<Vec<Listed>> {
        self.readers.read(move |db| reads::list(db, &query)).await
    }

    async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}
