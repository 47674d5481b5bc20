//! Finds out whether the file has been cut short, from its header and the files beside it.
//!
//! This must run before the process opens the file with SQLite, because closing any descriptor of a
//! file drops all the process's locks on it.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::libraries_folder;

const LOG_HEADER_BYTES: u64 = 32;
const FRAME_HEADER_BYTES: u64 = 24;

/// A file or folder which shows that there has been a store at this path.
pub(super) fn earlier_trace(store: &Path) -> Option<PathBuf> {
    let log = Some(log_of(store)).filter(|log| log.metadata().is_ok_and(|it| it.len() > 0));
    log.or(Some(libraries_folder(store)).filter(|folder| folder.is_dir()))
}

/// Says how much is missing, if anything is. The write-ahead log may hold the last pages, as after a
/// crash during a checkpoint.
pub(super) fn missing_end(store: &Path) -> io::Result<Option<String>> {
    let (file, mut header) = (File::open(store)?, [0; 32]);
    if file.read_exact_at(&mut header, 0).is_err() || !header.starts_with(b"SQLite format 3\0") {
        return Ok(None);
    }
    let page_bytes = match u16::from_be_bytes([header[16], header[17]]) {
        0 => return Ok(None),
        1 => 1 << 16,
        bytes => u64::from(bytes),
    };
    let pages = u64::from(u32::from_be_bytes([header[28], header[29], header[30], header[31]]));
    let (length, expected) = (file.metadata()?.len(), pages * page_bytes);
    if length >= expected {
        return Ok(None);
    }
    let logged = pages_in_log(store, page_bytes);
    let is_whole = (length / page_bytes + 1..=pages).all(|page| logged.contains(&page));
    // A running engine may have finished its checkpoint meanwhile.
    let is_cut = !is_whole && file.metadata()?.len() < expected;
    Ok(is_cut.then(|| format!("the file has been cut short: it has {length} of {expected} bytes")))
}

fn pages_in_log(store: &Path, page_bytes: u64) -> HashSet<u64> {
    let Ok(log) = File::open(log_of(store)) else { return HashSet::new() };
    let page_of = |frame: u64| {
        let (mut number, frame_bytes) = ([0; 4], FRAME_HEADER_BYTES + page_bytes);
        log.read_exact_at(&mut number, LOG_HEADER_BYTES + frame * frame_bytes).ok()?;
        Some(u32::from_be_bytes(number).into())
    };
    (0..).map_while(page_of).collect()
}

pub(super) fn log_of(store: &Path) -> PathBuf {
    let mut name = store.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}
