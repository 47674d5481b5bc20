//! Keeps room on the store's volume, so that games in play can finish and sessions can be deleted.
//!
//! New sessions are refused while little room is left. If the volume fills up all the same, a
//! deletion borrows the room that the reserve file holds.

use std::fs::{self, OpenOptions};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Result};
use rustix::fs::{FallocateFlags, fallocate, statvfs};
use rustix::process::{Resource, getrlimit};

use super::length::log_of;

/// On a small volume, each of these is at most an eighth of it.
const MARGIN_BYTES: u64 = 128 << 20;
const RESERVE_BYTES: u64 = 16 << 20;

#[derive(Clone)]
pub(super) struct Disk {
    store: PathBuf,
    reserve: PathBuf,
}

struct Space {
    total: u64,
    free: u64,
}

impl Disk {
    pub(super) fn of(store: &Path) -> Self {
        Self { store: store.into(), reserve: store.with_added_extension("reserve") }
    }

    /// A volume that does not tell its size counts as endless.
    fn space(&self) -> Space {
        match statvfs(&self.store) {
            Ok(volume) if volume.f_blocks > 0 => Space {
                total: volume.f_blocks.saturating_mul(volume.f_frsize),
                free: volume.f_bavail.saturating_mul(volume.f_frsize),
            },
            _ => Space { total: u64::MAX, free: u64::MAX },
        }
    }

    /// How long the write-ahead log may get. On a small volume it must fit the reserve many times.
    pub(super) fn max_log_bytes(&self) -> u64 {
        self.space().total.min(max_file_bytes()) / 32
    }

    /// Whether there is so much room that the file need not be asked.
    pub(super) fn has_ample_room(&self, bytes: u64) -> bool {
        max_file_bytes() == u64::MAX && self.space().free > 4 * MARGIN_BYTES + 2 * bytes
    }

    /// Whether this much can be added, first to the log and then to the file, and leave the margin.
    /// The pages that deleted sessions have left count as room.
    pub(super) fn has_room(&self, db: &Connection, bytes: u64) -> Result<bool> {
        let sql = "SELECT (page_count - freelist_count) * page_size
                   FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let used = db.query_row(sql, [], |row| row.get(0).map(i64::unsigned_abs))?;
        let length = |path: &Path| fs::metadata(path).map_or(0, |file| file.len());
        let fits = |room: u64, total: u64| room >= used + 2 * bytes + MARGIN_BYTES.min(total / 8);
        let Space { total, free } = self.space();
        let room = free.saturating_add(length(&self.store) + length(&log_of(&self.store)));
        Ok(fits(room, total) && fits(max_file_bytes(), max_file_bytes()))
    }

    /// Whether SQLite might not even manage to open the store.
    pub(super) fn is_full(&self) -> bool {
        self.space().free < 128 << 10
    }

    pub(super) fn release_reserve(&self) {
        _ = OpenOptions::new().write(true).truncate(true).open(&self.reserve);
    }

    /// Only the engine creates the file, since a command may be run by another user.
    pub(super) fn create_reserve(&self) {
        _ = OpenOptions::new().append(true).create(true).mode(0o600).open(&self.reserve);
        self.fill_reserve();
    }

    /// While room is short, this leaves some for the write-ahead log. It takes half the reserve first,
    /// or another program that keeps filling the volume would wear that away.
    pub(super) fn fill_reserve(&self) {
        let Ok(file) = OpenOptions::new().write(true).open(&self.reserve) else { return };
        let (Space { total, free }, held) =
            (self.space(), file.metadata().map_or(0, |it| it.len()));
        let (wanted, room) = (RESERVE_BYTES.min(total / 8), free.saturating_add(held));
        let size = room.saturating_sub(wanted / 4).clamp(room.min(wanted / 2), wanted);
        let size = size.min(max_file_bytes());
        if size > held {
            _ = fallocate(&file, FallocateFlags::empty(), 0, size);
        }
    }
}

fn max_file_bytes() -> u64 {
    getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX)
}
