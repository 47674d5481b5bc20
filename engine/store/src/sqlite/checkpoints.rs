//! Copies the write-ahead log into the file on a thread of its own. SQLite would do so within a
//! commit, and keep every move waiting for ten milliseconds or more.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use rusqlite::{Connection, Result};

/// The log's length is looked at once in this many batches.
const BATCHES_BETWEEN_LOOKS: u32 = 16;
const LONG_LOG_PAGES: i64 = 1000;

/// Past this the thread has not kept up, and SQLite has each commit do the copying.
pub const MAX_LOG_PAGES: i64 = 16_000;

/// The log cannot begin again while a backup reads. It is cut back to this afterwards.
pub const LOG_BYTES_KEPT: i64 = 32 << 20;

pub struct Checkpoints {
    begin: Sender<()>,
    done: Receiver<()>,
    thread: JoinHandle<()>,
    is_under_way: bool,
    batches: u32,
}

impl Checkpoints {
    pub fn start(path: &Path) -> anyhow::Result<Self> {
        let db = Connection::open(path)?;
        super::file::make_durable(&db)?;
        let ((begin, begun), (report, done)) = (mpsc::channel(), mpsc::channel());
        let thread = thread::Builder::new().name("checkpoints".into()).spawn(move || {
            let mut is_failing = false;
            for () in begun {
                // The second pass copies most of what was written during the first.
                let copied = checkpoint(&db, "PASSIVE").and_then(|_| checkpoint(&db, "PASSIVE"));
                super::warn_once("copy its write-ahead log", &copied, &mut is_failing);
                _ = report.send(());
            }
        })?;
        Ok(Self { begin, done, thread, is_under_way: false, batches: 0 })
    }

    /// For the writer, between batches. The log begins again only once all of it is copied, so the
    /// last few pages must be copied while nothing is written.
    /// What fails here also fails on the thread, which says so.
    pub fn keep_up(&mut self, writer: &Connection) {
        self.batches = (self.batches + 1) % BATCHES_BETWEEN_LOOKS;
        if self.done.try_recv().is_ok() {
            (self.is_under_way, self.batches) = (false, 0);
            _ = checkpoint(writer, "PASSIVE");
        } else if !self.is_under_way && self.batches == 0 {
            let is_long = checkpoint(writer, "NOOP").is_ok_and(|pages| pages >= LONG_LOG_PAGES);
            self.is_under_way = is_long && self.begin.send(()).is_ok();
        }
    }

    /// Lets the writer be the last to close, which folds the log into the file.
    pub fn stop(self) {
        drop(self.begin);
        _ = self.thread.join();
    }
}

/// Returns the number of pages in the log.
fn checkpoint(db: &Connection, mode: &str) -> Result<i64> {
    db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get(1))
}
