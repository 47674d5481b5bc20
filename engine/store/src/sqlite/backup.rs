//! Backs up a SQLite store, which may be in use, with its games' libraries.
//!
//! The copy is written under a temporary name, and renamed only when it is complete.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};

use super::{libraries_folder, migrations};
use crate::transfer::Progress;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) fn write(source: &Path, target: &Path, progress: Progress<'_>) -> Result<()> {
    ensure!(!target.is_dir(), "the target is a folder; name a file in it");
    // SQLite would apply another store's write-ahead log to the copy.
    for taken in [target.to_owned(), format!("{}-wal", target.display()).into()] {
        ensure!(!taken.exists(), "{} already exists", taken.display());
    }
    let store = Connection::open_with_flags(source, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    migrations::format_version(&store)?;
    let target = std::path::absolute(target)?;
    let folder = target.parent().context("the target is not a file")?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;

    // Only its owner can read a temporary file.
    let partial =
        tempfile::Builder::new().prefix("parlor-").suffix(".partial").tempfile_in(folder)?;
    snapshot(&store, partial.path(), progress)?;
    // A restored copy diverges from the original, so it needs a new identity to refuse the
    // original's cursors.
    Connection::open(partial.path())?.execute("UPDATE store SET identity = random()", [])?;
    partial.as_file().sync_all()?;
    copy_libraries(&libraries_folder(source), &libraries_folder(&target))
        .context("cannot copy the games' libraries")?;
    partial.persist_noclobber(&target)?;
    Ok(File::open(folder)?.sync_all()?)
}

fn snapshot(store: &Connection, copy: &Path, progress: Progress<'_>) -> Result<()> {
    let size = "SELECT (page_count - freelist_count) * page_size
                FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    let total = store.query_row(size, [], |row| row.get(0).map(i64::unsigned_abs))?;
    let name = copy.to_str().context("the target's path is not UTF-8")?;
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while finished.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                progress(copy.metadata().map_or(0, |copy| copy.len().min(total)), total);
            }
        });
        let _working = working;
        store.execute("VACUUM INTO ?", [name])
    })?;
    progress(total, total);
    Ok(())
}

fn copy_libraries(from: &Path, to: &Path) -> std::io::Result<()> {
    if !from.is_dir() {
        return Ok(());
    }
    DirBuilder::new().recursive(true).mode(0o700).create(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        // A hidden file is one that the engine is still writing.
        if entry.file_type()?.is_file() && !entry.file_name().as_encoded_bytes().starts_with(b".") {
            let copy = tempfile::NamedTempFile::new_in(to)?;
            fs::copy(entry.path(), &copy)?;
            copy.as_file().sync_all()?;
            copy.persist(to.join(entry.file_name()))?;
        }
    }
    File::open(to)?.sync_all()
}
