//! Opens the SQLite file for writing: locks it, makes commits durable, and migrates it.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rusqlite::Connection;

use super::CACHED_STATEMENTS;
use super::checkpoints::{LOG_SIZE_LIMIT, MAX_LOG_PAGES};
use super::migrations::{format_version, migrate};

pub(crate) struct StoreFile {
    pub path: PathBuf,
    pub connection: Connection,
    /// The lock that keeps other engines out. It is dropped after the connection, and the kernel
    /// releases it if the engine is killed.
    _lock: File,
}

pub(crate) fn open(path: &Path) -> Result<StoreFile> {
    let mut file = lock(path)?;
    let before = format_version(&file.connection)?;
    migrate(&mut file.connection)?;
    let after = format_version(&file.connection)?;
    if (1..after).contains(&before) {
        tracing::info!("migrated the store from format {before} to {after}");
    }
    // A killed engine may have written a commit without syncing it. Reads will show that commit, so
    // sync it now.
    File::open(format!("{}-wal", file.path.display())).and_then(|log| log.sync_all()).ok();
    Ok(file)
}

/// Opens the file to be copied. The connection sees the newest format, but its migrations are never
/// committed, so an older engine can still use the file afterwards.
pub(crate) fn open_unchanged(path: &Path) -> Result<StoreFile> {
    let mut file = lock(path)?;
    file.connection.execute_batch("BEGIN")?;
    migrate(&mut file.connection)?;
    Ok(file)
}

fn lock(path: &Path) -> Result<StoreFile> {
    if let Some(folder) = path.parent() {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    if path.is_dir() {
        bail!("it is a folder; name a file in it");
    }
    if !path.exists() {
        create_private(path)?;
    }
    // Two names for one file must share one lock.
    let path = fs::canonicalize(path)?;
    let lock = create_private(&path.with_added_extension("lock"))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another engine is using it"),
        locked => locked?,
    }

    let connection = Connection::open(&path)?;
    // Another program's file is refused before the pragmas below can change it.
    format_version(&connection)?;
    // This affects only a new file. Writing a page takes two system calls, so larger pages are
    // cheaper.
    connection.pragma_update(None, "page_size", 8192)?;
    let journal: String =
        connection.query_row("PRAGMA journal_mode = WAL", [], |row| row.get(0))?;
    if journal != "wal" {
        bail!("its file system cannot hold a write-ahead log");
    }
    make_durable(&connection)?;
    connection.pragma_update(None, "wal_autocheckpoint", MAX_LOG_PAGES)?;
    connection.pragma_update(None, "journal_size_limit", LOG_SIZE_LIMIT)?;

    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    Ok(StoreFile { path, connection, _lock: lock })
}

pub(super) fn make_durable(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
}

/// The store holds the seeds of dice yet to be thrown, so only its owner may read it.
fn create_private(path: &Path) -> std::io::Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path)
}
