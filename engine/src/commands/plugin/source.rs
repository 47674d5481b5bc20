//! The argument that names a game's library, which the `plugin` subcommands share.

use std::borrow::Cow;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use parlor_engine::bundled;
use parlor_plugins::{Library, LibraryCache};

#[derive(Args)]
pub struct Source {
    /// The path of a game's shared library, or the id of a bundled game
    #[arg(value_name = "LIB")]
    library: PathBuf,
}

impl Source {
    pub fn read(&self) -> Result<Cow<'static, [u8]>> {
        let path = &self.library;
        if path.is_file() {
            let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()));
            return bytes.map(Cow::Owned);
        }
        match bundled(&path.to_string_lossy()) {
            Ok(bytes) => Ok(Cow::Borrowed(bytes)),
            Err(_) if path.is_dir() => {
                bail!("{} is a folder: name the shared library that it builds", path.display())
            }
            Err(advice) => {
                bail!("{} is neither a file nor a bundled game; {advice}", path.display())
            }
        }
    }

    /// Loads a copy into this process, so that a rebuild cannot change the code as it runs.
    pub fn open(&self) -> Result<Library> {
        let cache = LibraryCache::temporary()?;
        let copy = cache.put(&self.read()?)?;
        Library::open(&copy.path, &copy.digest)
            .with_context(|| format!("cannot load {}", self.library.display()))
    }
}
