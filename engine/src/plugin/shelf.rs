//! The engine's own copies of libraries, each named by its digest and never rewritten.

use std::env::consts::DLL_EXTENSION;
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

pub struct Shelf {
    folder: PathBuf,
    _temporary: Option<TempDir>,
}

pub struct Shelved {
    pub path: PathBuf,
    pub digest: String,
}

impl Shelf {
    pub fn open(folder: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        Ok(Self { folder: folder.canonicalize()?, _temporary: None })
    }

    /// A shelf that is removed when it is dropped.
    pub fn temporary() -> io::Result<Self> {
        let folder = TempDir::with_prefix("parlor-libraries-")?;
        Ok(Self { folder: folder.path().canonicalize()?, _temporary: Some(folder) })
    }

    pub fn put(&self, library: &[u8]) -> io::Result<Shelved> {
        let digest = HEXLOWER.encode(&Sha256::digest(library));
        let path = self.folder.join(&digest).with_extension(DLL_EXTENSION);
        if !fs::read(&path).is_ok_and(|present| present == library) {
            let mut copy = NamedTempFile::new_in(&self.folder)?;
            copy.write_all(library)?;
            copy.as_file().sync_all()?;
            copy.persist(&path)?;
        }
        Ok(Shelved { path, digest })
    }
}
