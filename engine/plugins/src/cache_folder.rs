//! The folder that holds the engine's copies of libraries. It is guarded against programs that
//! clean temporary folders, and made again if one removes it all the same.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustix::process::geteuid;
use tempfile::NamedTempFile;

pub(crate) const UNFINISHED_PREFIX: &str = ".unfinished-";

pub(crate) struct CacheFolder {
    pub path: PathBuf,
    locked: Mutex<File>,
}

impl CacheFolder {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let locked = Mutex::new(create_and_lock(path)?);
        Ok(Self { path: path.canonicalize()?, locked })
    }

    /// Makes the folder again if it has been removed.
    pub(crate) fn ensure_present(&self) -> io::Result<()> {
        let mut locked = self.locked.lock();
        let ours = locked.metadata()?;
        let found = fs::symlink_metadata(&self.path);
        if found.is_ok_and(|found| (found.dev(), found.ino()) == (ours.dev(), ours.ino())) {
            return Ok(());
        }
        let remade = create_and_lock(&self.path)?;
        // Anyone could have taken the name in a shared folder, and the engine runs what is in it.
        if fs::symlink_metadata(&self.path)?.uid() != geteuid().as_raw() {
            let why = format!("{} now belongs to another user", self.path.display());
            return Err(io::Error::other(why));
        }
        tracing::warn!(folder = ?self.path, "the folder of libraries was removed, and is made again");
        *locked = remade;
        Ok(())
    }

    /// Writes a file atomically, and syncs it to disk.
    pub(crate) fn write_atomically(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        self.ensure_present()?;
        let mut file = NamedTempFile::with_prefix_in(UNFINISHED_PREFIX, &self.path)?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(&self.path)?.sync_all()
    }
}

fn create_and_lock(path: &Path) -> io::Result<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let folder = File::open(path)?;
    // systemd-tmpfiles skips a folder that is locked. Some file systems have no locks.
    _ = folder.try_lock_shared();
    Ok(folder)
}
