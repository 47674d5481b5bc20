//! Runs checkpoints, which copy the write-ahead log into the main file, on a separate thread.
//!
//! By default SQLite runs them within a commit, which delays every move by ten milliseconds or
//! more. The log also holds old versions of pages, so it is cut to nothing after a deletion.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rusqlite::{Connection, Result};

/// The log's length is checked once in this many batches.
const BATCHES_BETWEEN_CHECKS: u32 = 16;
const LONG_LOG_PAGES: i64 = 1000;

/// If the log grows past this, the thread has not kept up, and SQLite runs checkpoints within
/// commits.
pub(crate) const MAX_LOG_PAGES: i64 = 16_000;

/// The log keeps growing while a backup is reading. Afterwards it is truncated to this many bytes.
pub(crate) const LOG_SIZE_LIMIT: i64 = 32 << 20;

/// Commits are slower while the log grows again, so it is not cut more often than this.
const TRUNCATION_INTERVAL: Duration = Duration::from_secs(2);
/// No commit can be made while the log is emptied, so that waits only briefly for readers.
const WAIT_FOR_READERS: Duration = Duration::from_millis(20);
const USUAL_BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Checkpoints {
    /// Says whether to truncate the log too.
    begin: Sender<bool>,
    /// Says whether a truncation has failed.
    done: Receiver<bool>,
    thread: JoinHandle<()>,
    is_under_way: bool,
    batches: u32,
    holds_erased_rows: bool,
    next_truncation: Instant,
}

impl Checkpoints {
    pub(crate) fn start(path: &Path) -> anyhow::Result<Self> {
        let db = Connection::open(path)?;
        super::file::make_durable(&db)?;
        let ((begin, begun), (report, done)) = (mpsc::channel(), mpsc::channel());
        let thread = thread::Builder::new().name("checkpoints".into()).spawn(move || {
            let mut is_failing = false;
            for must_truncate in begun {
                // The second pass copies most of what was written during the first.
                let copied = checkpoint(&db, "PASSIVE").and_then(|_| checkpoint(&db, "PASSIVE"));
                // Only the first in a run of failures is logged.
                if let (false, Err(error)) = (is_failing, &copied) {
                    tracing::warn!("the store cannot copy its write-ahead log: {error}");
                }
                is_failing = copied.is_err();
                _ = report.send(must_truncate && !empty_log(&db, "TRUNCATE"));
            }
        })?;
        Ok(Self {
            begin,
            done,
            thread,
            is_under_way: false,
            batches: 0,
            holds_erased_rows: false,
            next_truncation: Instant::now(),
        })
    }

    /// Called by the writer between batches. It starts a checkpoint if the log is long, and
    /// finishes one that the thread has done. SQLite restarts the log only once all of it is
    /// copied, so the writer must copy the last few pages itself. Errors are ignored here, because
    /// the thread meets the same ones and logs them.
    pub(crate) fn after_batch(&mut self, writer: &Connection, has_erased: bool) {
        self.batches = (self.batches + 1) % BATCHES_BETWEEN_CHECKS;
        self.holds_erased_rows |= has_erased;
        if let Ok(has_failed) = self.done.try_recv() {
            (self.is_under_way, self.batches) = (false, 1);
            self.holds_erased_rows |= has_failed;
            _ = checkpoint(writer, "PASSIVE");
        }
        if self.is_under_way {
            return;
        }
        if self.holds_erased_rows && Instant::now() >= self.next_truncation {
            self.next_truncation = Instant::now() + TRUNCATION_INTERVAL;
            (self.holds_erased_rows, self.is_under_way) = (false, self.begin.send(true).is_ok());
        } else if self.batches == 0 {
            let is_long = checkpoint(writer, "NOOP").is_ok_and(|pages| pages >= LONG_LOG_PAGES);
            self.is_under_way = is_long && self.begin.send(false).is_ok();
        }
    }

    /// Stops the thread. The writer's connection must close last, so that it merges the log into
    /// the file.
    pub(crate) fn stop(self, writer: &Connection) {
        drop(self.begin);
        _ = self.thread.join();
        // Closing leaves the log alone if another process has the file open.
        if self.holds_erased_rows || self.done.try_recv() == Ok(true) {
            _ = (0..50).any(|_| empty_log(writer, "TRUNCATE"));
        }
    }
}

/// Copies the whole log into the file, so that it starts again. Returns whether that worked.
pub(super) fn empty_log(db: &Connection, mode: &str) -> bool {
    _ = db.busy_timeout(WAIT_FOR_READERS);
    let is_busy = db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get(0));
    _ = db.busy_timeout(USUAL_BUSY_TIMEOUT);
    is_busy == Ok(false)
}

/// Runs a checkpoint, and returns the number of pages in the log.
fn checkpoint(db: &Connection, mode: &str) -> Result<i64> {
    db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get(1))
}
