//! The engine's own copies of libraries and scripts, each named by its digest and never rewritten.

use std::collections::HashMap;
use std::env::consts::DLL_EXTENSION;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use data_encoding::HEXLOWER;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::cache_folder::{CacheFolder, UNFINISHED_PREFIX};
use crate::game_files::FileKind;

const INDEX_FILE: &str = "index.json";

/// A folder of library copies. Loading a copy is safe even if the original is overwritten.
pub struct LibraryCache {
    folder: Arc<CacheFolder>,
    /// A reference count for each digest, shared with the [`CachedLibrary`] handles to it.
    ref_counts: Mutex<HashMap<String, Arc<()>>>,
    _temporary: Option<TempDir>,
}

/// A handle to a copy in the cache. The file is not removed as long as a handle exists.
#[derive(Clone)]
pub struct CachedLibrary {
    pub path: PathBuf,
    pub digest: String,
    /// Keeps the contents readable if another program removes the file.
    file: Arc<File>,
    folder: Arc<CacheFolder>,
    _ref_count: Arc<()>,
}

impl CachedLibrary {
    /// Writes the file again if another program has removed it.
    pub(crate) async fn ensure_present(&self) -> io::Result<()> {
        let Self { path, file, folder, .. } = self.clone();
        let restore = move || {
            folder.ensure_present()?;
            if path.try_exists()? {
                return Ok(());
            }
            let mut contents = vec![0; file.metadata()?.len() as usize];
            file.read_exact_at(&mut contents, 0)?;
            folder.write_atomically(&path, &contents)
        };
        tokio::task::spawn_blocking(restore).await?
    }
}

impl LibraryCache {
    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        let folder = Arc::new(CacheFolder::open(folder)?);
        Ok(Self { folder, ref_counts: Mutex::default(), _temporary: None })
    }

    /// Creates a cache whose folder is removed when it is dropped.
    pub fn temporary() -> io::Result<Self> {
        let folder = TempDir::with_prefix("parlor-libraries-")?;
        let cache = Self::open(folder.path())?;
        Ok(Self { _temporary: Some(folder), ..cache })
    }

    /// Stores a copy of the library, unless an intact one is there already.
    pub fn put(&self, library: &[u8]) -> io::Result<CachedLibrary> {
        self.put_as(FileKind::Library, library)
    }

    pub(crate) fn put_as(&self, kind: FileKind, contents: &[u8]) -> io::Result<CachedLibrary> {
        let digest = digest_of(contents);
        let (path, ref_count) = (self.path(kind, &digest), self.hold(&digest));
        self.folder.ensure_present()?;
        if !fs::read(&path).is_ok_and(|present| present == contents) {
            self.write_atomically(&path, contents)?;
        }
        self.handle(path, digest, ref_count)
    }

    pub(super) fn get(&self, kind: FileKind, digest: &str) -> io::Result<CachedLibrary> {
        let (path, ref_count) = (self.path(kind, digest), self.hold(digest));
        if digest_of(&fs::read(&path)?) != digest {
            return Err(io::Error::other("the copy is damaged"));
        }
        self.handle(path, digest.into(), ref_count)
    }

    /// Removes every copy that is not in `wanted` and has no handle, and any half-written file.
    pub(super) fn remove_unused(&self, wanted: &[String]) -> io::Result<()> {
        let _wanted = Vec::from_iter(wanted.iter().map(|digest| self.hold(digest)));
        self.folder.ensure_present()?;
        let mut ref_counts = self.ref_counts.lock();
        ref_counts.retain(|_, ref_count| Arc::strong_count(ref_count) > 1);
        for entry in fs::read_dir(&self.folder.path)? {
            let entry = entry?;
            let path = entry.path();
            let digest = path.file_stem().unwrap_or_default().to_string_lossy();
            let is_unused = FileKind::of(&path).is_some() && !ref_counts.contains_key(&*digest);
            let is_unfinished = entry.file_name().to_string_lossy().starts_with(UNFINISHED_PREFIX);
            if is_unfinished || is_unused {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// The path of the file that lists the builds.
    pub(super) fn index_path(&self) -> PathBuf {
        self.folder.path.join(INDEX_FILE)
    }

    pub(super) fn write_atomically(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        self.folder.write_atomically(path, contents)
    }

    fn path(&self, kind: FileKind, digest: &str) -> PathBuf {
        self.folder.path.join(digest).with_extension(match kind {
            FileKind::Library => DLL_EXTENSION,
            FileKind::Script => "js",
        })
    }

    /// A reference that keeps the cache from removing a copy.
    fn hold(&self, digest: &str) -> Arc<()> {
        self.ref_counts.lock().entry(digest.into()).or_default().clone()
    }

    fn handle(
        &self,
        path: PathBuf,
        digest: String,
        ref_count: Arc<()>,
    ) -> io::Result<CachedLibrary> {
        let (file, folder) = (Arc::new(File::open(&path)?), self.folder.clone());
        Ok(CachedLibrary { path, digest, file, folder, _ref_count: ref_count })
    }
}

fn digest_of(library: &[u8]) -> String {
    HEXLOWER.encode(&Sha256::digest(library))
}
