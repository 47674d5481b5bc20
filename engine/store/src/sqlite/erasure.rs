//! Deletes sessions for an operator's command, whether or not an engine is using the file.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use futures_util::future::join_all;

use super::disk::Disk;
use super::readers::Readers;
use super::writer::Writer;
use super::{deletes, file, sweeps};
use crate::WriteOutcome;
use crate::maintenance::{Eraser, Removal};

/// A running engine's moves wait for each transaction.
const DELETIONS_PER_BATCH: usize = 32;
/// SQLite has no queue for its write lock, so the engine needs a pause in which to take it.
const PAUSE: Duration = Duration::from_millis(5);

pub(crate) struct Erasure {
    readers: Arc<Readers>,
    writer: Writer,
    disk: Disk,
}

impl Erasure {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let file = file::open_beside_engine(path)?;
        let (readers, disk) = (Arc::new(Readers::open(&file.path)?), Disk::of(&file.path));
        Ok(Self { readers, writer: Writer::start(file)?, disk })
    }
}

#[async_trait(?Send)]
impl Eraser for Erasure {
    async fn remove(&self, removals: Vec<Removal>) -> Vec<crate::Result<WriteOutcome>> {
        let delete =
            |it: &Removal| deletes::delete(&self.writer, it.deletion.clone(), Some(it.clone()));
        let mut outcomes = Vec::new();
        for batch in removals.chunks(DELETIONS_PER_BATCH) {
            outcomes.extend(join_all(batch.iter().map(delete)).await);
            tokio::time::sleep(PAUSE).await;
        }
        outcomes
    }

    async fn erase_set_aside(&self, id: &str) -> Result<()> {
        let id = id.to_owned();
        let sql = "DELETE FROM set_aside WHERE id = ?";
        Ok(self.writer.erase(move |db| db.execute(sql, [&id]).map(drop)).await?)
    }

    async fn sweep(&self) -> Result<bool> {
        tokio::time::sleep(PAUSE).await;
        Ok(sweeps::step(&self.readers, &self.writer).await?)
    }

    async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
        self.disk.fill_reserve();
    }
}
