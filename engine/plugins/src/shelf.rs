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

const INDEX: &str = "index.json";
const UNFINISHED: &str = ".unfinished-";

pub struct Shelf {
    folder: PathBuf,
    holds: Mutex<HashMap<PathBuf, Arc<()>>>,
    _temporary: Option<TempDir>,
}

/// A copy, which is not swept away while this lives.
#[derive(Clone)]
pub struct Shelved {
    pub path: PathBuf,
    pub digest: String,
    _hold: Arc<()>,
}

impl Shelf {
    pub fn open(folder: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        Ok(Self { folder: folder.canonicalize()?, holds: Mutex::default(), _temporary: None })
    }

    /// A shelf that is removed when it is dropped.
    pub fn temporary() -> io::Result<Self> {
        let folder = TempDir::with_prefix("parlor-libraries-")?;
        let shelf = Self::open(folder.path())?;
        Ok(Self { _temporary: Some(folder), ..shelf })
    }

    pub fn put(&self, library: &[u8]) -> io::Result<Shelved> {
        let copy = self.hold(digest_of(library));
        if !fs::read(&copy.path).is_ok_and(|present| present == library) {
            self.write(&copy.path, library)?;
        }
        Ok(copy)
    }

    pub(super) fn get(&self, digest: &str) -> io::Result<Shelved> {
        let copy = self.hold(digest.into());
        if digest_of(&fs::read(&copy.path)?) != digest {
            return Err(io::Error::other("the copy is damaged"));
        }
        Ok(copy)
    }

    /// Removes every copy that is neither wanted nor held, and what a crash left half written.
    pub(super) fn sweep(&self, wanted: &[String]) -> io::Result<()> {
        let _wanted: Vec<Shelved> = wanted.iter().map(|digest| self.hold(digest.clone())).collect();
        let mut holds = self.holds.lock();
        holds.retain(|_, hold| Arc::strong_count(hold) > 1);
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let path = entry.path();
            let is_copy = path.extension().is_some_and(|extension| extension == DLL_EXTENSION);
            let is_unfinished = entry.file_name().to_string_lossy().starts_with(UNFINISHED);
            if is_unfinished || is_copy && !holds.contains_key(&path) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// The file that says what each copy is.
    pub(super) fn index(&self) -> PathBuf {
        self.folder.join(INDEX)
    }

    /// Durably, and whole or not at all.
    pub(super) fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        let mut file = NamedTempFile::with_prefix_in(UNFINISHED, &self.folder)?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(&self.folder)?.sync_all()
    }

    fn hold(&self, digest: String) -> Shelved {
        let path = self.folder.join(&digest).with_extension(DLL_EXTENSION);
        let hold = self.holds.lock().entry(path.clone()).or_default().clone();
        Shelved { path, digest, _hold: hold }
    }
}

fn digest_of(library: &[u8]) -> String {
    HEXLOWER.encode(&Sha256::digest(library))
}
