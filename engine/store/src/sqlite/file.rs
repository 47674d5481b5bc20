//! Opens the SQLite file for writing: locks it, makes commits durable, and migrates it.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rusqlite::Connection;

use super::checkpoints::{self, LOG_SIZE_LIMIT, MAX_LOG_PAGES};
use super::disk::Disk;
use super::migrations::{NEWEST_FORMAT, format_version, migrate};
use super::{CACHED_STATEMENTS, length};

/// Writing a page takes two system calls, so larger pages are cheaper.
const PAGE_BYTES: i64 = 8192;
/// Rewriting a larger file would keep the engine from starting for too long.
const MAX_REWRITTEN_BYTES: u64 = 256 << 20;
const SQLITE_HEADER_BYTES: u64 = 100;

pub(crate) struct StoreFile {
    pub path: PathBuf,
    pub connection: Connection,
    /// The lock that keeps other engines out. It is dropped after the connection, and the kernel
    /// releases it if the engine is killed.
    _lock: Option<File>,
}

pub(crate) fn open(path: &Path) -> Result<StoreFile> {
    let mut file = lock(path)?;
    let before = format_version(&file.connection)?;
    migrate(&mut file.connection)?;
    if (1..NEWEST_FORMAT).contains(&before) {
        tracing::info!("migrated the store from format {before} to {NEWEST_FORMAT}");
    }
    // A killed engine may have written a commit without syncing it. Reads will show that commit, so
    // sync it now.
    File::open(length::log_of(&file.path)).and_then(|log| log.sync_all()).ok();
    if before == 1 && !rewrite(&file) {
        tracing::warn!("the file's unused pages may still hold sessions that are deleted");
    }
    // It may also have been killed before it could clear a deleted session out of the log.
    checkpoints::empty_log(&file.connection, "TRUNCATE");
    keep_journals_in_memory(file)
}

/// Opens the file for an operator's command. It takes the lock only to migrate the file.
pub(super) fn open_beside_engine(path: &Path) -> Result<StoreFile> {
    let path = fs::canonicalize(path)?;
    let connection = connect(&path)?;
    if format_version(&connection)? < NEWEST_FORMAT {
        drop(connection);
        return open(&path).context("it must be migrated first");
    }
    keep_journals_in_memory(StoreFile { path, connection, _lock: None })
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
    let is_new = !path.exists();
    if is_new {
        create_private(path)?;
    }
    // Two names for one file must share one lock.
    let path = fs::canonicalize(path)?;
    let lock = create_private(&path.with_added_extension("lock"))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another engine is using it"),
        locked => locked?,
    }
    if path.metadata()?.len() < SQLITE_HEADER_BYTES {
        report_empty_file(&path, is_new)?;
    }
    let connection = match (length::missing_end(&path)?, connect(&path)) {
        (None, connection) => connection?,
        (Some(cut), Err(_)) => bail!("{cut}; restore a backup"),
        (Some(cut), Ok(connection)) => {
            tracing::error!("{}: {cut}; run `parlor-engine store check`", path.display());
            connection
        }
    };
    Ok(StoreFile { path, connection, _lock: Some(lock) })
}

/// SQLite would take it for a new store, and delete its write-ahead log.
fn report_empty_file(path: &Path, is_new: bool) -> Result<()> {
    let (name, trace) = (path.display(), length::earlier_trace(path));
    match (is_new, trace.as_deref().map(Path::display)) {
        (false, Some(trace)) => bail!(
            "it is empty, but {trace} shows that it held a store; restore a backup, or remove the \
             file to begin a new store"
        ),
        (true, Some(trace)) => {
            tracing::warn!("{name} is missing, although {trace} is there; beginning a new store");
        }
        (false, None) => tracing::warn!("{name} is empty; beginning a new store"),
        (true, None) => {}
    }
    Ok(())
}

fn connect(path: &Path) -> Result<Connection> {
    let disk = Disk::of(path);
    if disk.is_full() {
        disk.release_reserve();
    }
    let connection = Connection::open(path)?;
    // Another program's file is refused before the pragmas below can change it.
    format_version(&connection)?;
    // This affects only a new file.
    connection.pragma_update(None, "page_size", PAGE_BYTES)?;
    let journal: String =
        connection.query_row("PRAGMA journal_mode = WAL", [], |row| row.get(0))?;
    if journal != "wal" {
        bail!("its file system cannot hold a write-ahead log");
    }
    make_durable(&connection)?;
    let log_bytes = crate::to_i64(disk.max_log_bytes()).max(PAGE_BYTES);
    let log_pages = MAX_LOG_PAGES.min(log_bytes / PAGE_BYTES);
    connection.pragma_update(None, "wal_autocheckpoint", log_pages)?;
    connection.pragma_update(None, "journal_size_limit", LOG_SIZE_LIMIT.min(log_bytes))?;
    // Whatever is deleted or replaced is overwritten with zeros.
    connection.pragma_update(None, "secure_delete", true)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    Ok(connection)
}

/// Format 1 left old rows in the file's unused space. Returns whether they are gone.
fn rewrite(file: &StoreFile) -> bool {
    let bytes = file.path.metadata().map_or(u64::MAX, |file| file.len());
    bytes <= MAX_REWRITTEN_BYTES
        && Disk::of(&file.path).has_room(&file.connection, bytes) == Ok(true)
        && file.connection.execute_batch("VACUUM").is_ok()
}

/// A statement that fires a trigger has a journal of its own, and there may be no folder for that.
/// This comes after the rewrite, whose copy of the store must not be in memory.
fn keep_journals_in_memory(file: StoreFile) -> Result<StoreFile> {
    file.connection.pragma_update(None, "temp_store", "MEMORY")?;
    Ok(file)
}

pub(super) fn make_durable(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
}

/// The store holds the seeds of dice yet to be thrown, so only its owner may read it.
fn create_private(path: &Path) -> std::io::Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path)
}
