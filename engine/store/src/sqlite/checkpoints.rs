//! Runs checkpoints, which copy the write-ahead log into the main file, on a separate thread.
//!
//! By default SQLite runs them within a commit, which delays every move by ten milliseconds or
//! more.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use rusqlite::{Connection, Result};

/// The log's length is checked once in this many batches.
const BATCHES_BETWEEN_CHECKS: u32 = 16;
const LONG_LOG_PAGES: i64 = 1000;

/// If the log grows past this, the thread has not kept up, and SQLite runs checkpoints within
/// commits.
pub(crate) const MAX_LOG_PAGES: i64 = 16_000;

/// The log keeps growing while a backup is reading. Afterwards it is truncated to this many bytes.
pub(crate) const LOG_SIZE_LIMIT: i64 = 32 << 20;

pub(crate) struct Checkpoints {
    begin: Sender<()>,
    done: Receiver<()>,
    thread: JoinHandle<()>,
    is_under_way: bool,
    batches: u32,
}

impl Checkpoints {
    pub(crate) fn start(path: &Path) -> anyhow::Result<Self> {
        let db = Connection::open(path)?;
        super::file::make_durable(&db)?;
        let ((begin, begun), (report, done)) = (mpsc::channel(), mpsc::channel());
        let thread = thread::Builder::new().name("checkpoints".into()).spawn(move || {
            let mut is_failing = false;
            for () in begun {
                // The second pass copies most of what was written during the first.
                let copied = checkpoint(&db, "PASSIVE").and_then(|_| checkpoint(&db, "PASSIVE"));
                // Only the first in a run of failures is logged.
                if let (false, Err(error)) = (is_failing, &copied) {
                    tracing::warn!("the store cannot copy its write-ahead log: {error}");
                }
                is_failing = copied.is_err();
                _ = report.send(());
            }
        })?;
        Ok(Self { begin, done, thread, is_under_way: false, batches: 0 })
    }

    /// Called by the writer between batches. It starts a checkpoint if the log is long, and
    /// finishes one that the thread has done. SQLite restarts the log only once all of it is
    /// copied, so the writer must copy the last few pages itself. Errors are ignored here, because
    /// the thread meets the same ones and logs them.
    pub(crate) fn after_batch(&mut self, writer: &Connection) {
        self.batches = (self.batches + 1) % BATCHES_BETWEEN_CHECKS;
        if self.done.try_recv().is_ok() {
            (self.is_under_way, self.batches) = (false, 0);
            _ = checkpoint(writer, "PASSIVE");
        } else if !self.is_under_way && self.batches == 0 {
            let is_long = checkpoint(writer, "NOOP").is_ok_and(|pages| pages >= LONG_LOG_PAGES);
            self.is_under_way = is_long && self.begin.send(()).is_ok();
        }
    }

    /// Stops the thread. The writer's connection must close last, so that it merges the log into
    /// the file.
    pub(crate) fn stop(self) {
        drop(self.begin);
        _ = self.thread.join();
    }
}

/// Runs a checkpoint, and returns the number of pages in the log.
fn checkpoint(db: &Connection, mode: &str) -> Result<i64> {
    db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get(1))
}
