//! The engine's own copies of libraries, each named by its digest and never rewritten.

use std::collections::HashMap;
use std::env::consts::DLL_EXTENSION;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use data_encoding::HEXLOWER;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

const INDEX_FILE: &str = "index.json";
const UNFINISHED_PREFIX: &str = ".unfinished-";

/// A folder of library copies. Loading a copy is safe even if the original is overwritten.
pub struct LibraryCache {
    folder: PathBuf,
    /// A reference count for each path, shared with the [`CachedLibrary`] handles to it.
    ref_counts: Mutex<HashMap<PathBuf, Arc<()>>>,
    _temporary: Option<TempDir>,
}

/// A handle to a copy in the cache. The file is not removed as long as a handle exists.
#[derive(Clone)]
pub struct CachedLibrary {
    pub path: PathBuf,
    pub digest: String,
    _ref_count: Arc<()>,
}

impl LibraryCache {
    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        Ok(Self { folder: folder.canonicalize()?, ref_counts: Mutex::default(), _temporary: None })
    }

    /// Creates a cache whose folder is removed when it is dropped.
    pub fn temporary() -> io::Result<Self> {
        let folder = TempDir::with_prefix("parlor-libraries-")?;
        let cache = Self::open(folder.path())?;
        Ok(Self { _temporary: Some(folder), ..cache })
    }

    /// Stores a copy of the library, unless an intact one is there already.
    pub fn put(&self, library: &[u8]) -> io::Result<CachedLibrary> {
        let copy = self.handle(digest_of(library));
        if !fs::read(&copy.path).is_ok_and(|present| present == library) {
            self.write_atomically(&copy.path, library)?;
        }
        Ok(copy)
    }

    pub(super) fn get(&self, digest: &str) -> io::Result<CachedLibrary> {
        let copy = self.handle(digest.into());
        if digest_of(&fs::read(&copy.path)?) != digest {
            return Err(io::Error::other("the copy is damaged"));
        }
        Ok(copy)
    }

    /// Removes every copy that is not in `wanted` and has no handle, and any half-written file.
    pub(super) fn remove_unused(&self, wanted: &[String]) -> io::Result<()> {
        let _wanted: Vec<CachedLibrary> =
            wanted.iter().map(|digest| self.handle(digest.clone())).collect();
        let mut ref_counts = self.ref_counts.lock();
        ref_counts.retain(|_, ref_count| Arc::strong_count(ref_count) > 1);
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let path = entry.path();
            let is_copy = path.extension().is_some_and(|extension| extension == DLL_EXTENSION);
            let is_unfinished = entry.file_name().to_string_lossy().starts_with(UNFINISHED_PREFIX);
            if is_unfinished || is_copy && !ref_counts.contains_key(&path) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// The path of the file that lists the builds.
    pub(super) fn index_path(&self) -> PathBuf {
        self.folder.join(INDEX_FILE)
    }

    /// Writes a file atomically, and syncs it to disk.
    pub(super) fn write_atomically(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        let mut file = NamedTempFile::with_prefix_in(UNFINISHED_PREFIX, &self.folder)?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(&self.folder)?.sync_all()
    }

    fn handle(&self, digest: String) -> CachedLibrary {
        let path = self.folder.join(&digest).with_extension(DLL_EXTENSION);
        let ref_count = self.ref_counts.lock().entry(path.clone()).or_default().clone();
        CachedLibrary { path, digest, _ref_count: ref_count }
    }
}

fn digest_of(library: &[u8]) -> String {
    HEXLOWER.encode(&Sha256::digest(library))
}
