//! The files that make up one build of a game: a shared library, or a script and its interpreter.

use std::io;
use std::path::Path;

use crate::library_cache::CachedLibrary;
use crate::worker::{LoadSpec, ScriptSpec};

/// Includes other systems' extensions, so that such a file is reported instead of being ignored.
const LIBRARY_EXTENSIONS: [&str; 3] = ["so", "dylib", "dll"];
const SCRIPT_EXTENSIONS: [&str; 2] = ["js", "mjs"];

/// What a game's file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Library,
    Script,
}

impl FileKind {
    /// The kind that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let is_in = |known: &[&str]| known.iter().any(|it| extension.eq_ignore_ascii_case(it));
        (is_in(&LIBRARY_EXTENSIONS).then_some(Self::Library))
            .or(is_in(&SCRIPT_EXTENSIONS).then_some(Self::Script))
    }

    /// Reads a file of this kind, unless it is too large.
    pub fn read(self, path: &Path) -> io::Result<Vec<u8>> {
        let max_mebibytes = match self {
            Self::Library => 256,
            Self::Script => 16,
        };
        match path.metadata()? {
            // Opening a named pipe would wait for ever.
            file if !file.is_file() => Err(io::Error::other("it is not a regular file")),
            file if file.len() > max_mebibytes << 20 => {
                Err(io::Error::other(format!("it is over {max_mebibytes} MiB")))
            }
            _ => std::fs::read(path),
        }
    }
}

/// A build's copies in the library cache.
#[derive(Clone)]
pub(crate) struct GameFiles {
    /// What messages call the file.
    pub name: String,
    /// The library or the script. Its digest is the build's.
    pub copy: CachedLibrary,
    /// The library that runs `copy`, if that is a script.
    pub interpreter: Option<CachedLibrary>,
}

impl GameFiles {
    pub(crate) fn script_name(&self) -> Option<&str> {
        self.interpreter.as_ref().map(|_| self.name.as_str())
    }

    /// Writes the copies again if another program has removed them.
    pub(crate) async fn ensure_present(&self) -> io::Result<()> {
        for copy in self.interpreter.iter().chain([&self.copy]) {
            copy.ensure_present().await?;
        }
        Ok(())
    }

    pub(crate) fn load_spec(&self, memory: u64) -> LoadSpec {
        let script = |name: &str| ScriptSpec { path: self.copy.path.clone(), name: name.into() };
        LoadSpec {
            library: self.interpreter.as_ref().unwrap_or(&self.copy).path.clone(),
            digest: self.copy.digest.clone(),
            memory,
            script: self.script_name().map(script),
        }
    }
}
