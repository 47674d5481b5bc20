//! A game in the hands of its author's tools, which treat it as an engine would.

use std::sync::mpsc;
use std::{fs, io, thread};

use anyhow::{Result, anyhow};
use tokio::runtime::Builder;

use crate::catalogue::try_in_worker;
use crate::diagnosis::possible_cause;
use crate::game_files::{FileKind, GameFiles};
use crate::worker::{Confinement, Limits, LoadSpec};
use crate::{Config, Library, LibraryCache, OutputSink};

/// A private copy of a game's file, so that a rebuild cannot change the code as it runs.
pub struct Candidate {
    files: GameFiles,
    limits: Limits,
    _cache: LibraryCache,
}

impl Candidate {
    pub fn new(config: &Config, name: &str, kind: FileKind, contents: &[u8]) -> io::Result<Self> {
        let cache = LibraryCache::temporary()?;
        let interpreter = (kind == FileKind::Script).then(|| cache.put(config.interpreter));
        let (copy, interpreter) = (cache.put_as(kind, contents)?, interpreter.transpose()?);
        let files = GameFiles { name: name.into(), copy, interpreter };
        Ok(Self { files, limits: Limits::new(config, None), _cache: cache })
    }

    pub fn load_spec(&self) -> LoadSpec {
        self.files.load_spec(self.limits.memory)
    }

    /// Tests the game in a worker, as an engine does with a new file. Returns why an engine would
    /// skip it, if it would.
    pub fn refusal(&self, output: Option<OutputSink>) -> io::Result<Option<String>> {
        let limits = Limits { output, shows_faults: true, ..self.limits.clone() };
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let tested = runtime.block_on(try_in_worker(self.files.clone(), &limits));
        Ok(tested.err().map(|reason| reason.to_string()))
    }

    /// The restriction of the sandbox that may be behind this failure of the game.
    pub fn possible_cause(&self, failure: &str) -> Option<String> {
        let is_library = self.files.interpreter.is_none();
        possible_cause(&is_library.then(|| fs::read(&self.files.copy.path))?.ok()?, failure)
    }

    /// Puts the calling thread into the sandbox, and loads the game there. From then on the thread
    /// can only compute and print.
    pub fn open_in_sandbox(self) -> Result<Library> {
        let spec = self.load_spec();
        // The sandbox holds only this thread, so another can still remove the copies.
        let ((started, has_started), (loading, has_loaded)) =
            (mpsc::channel::<()>(), mpsc::channel::<()>());
        let cleaner = thread::spawn(move || {
            drop(started);
            _ = has_loaded.recv();
            drop(self);
        });
        // What the thread maps as it starts must not count against the game's memory.
        _ = has_started.recv();
        let library = spec.enter(Confinement::Tool).and_then(|sandbox| sandbox.load());
        drop(loading);
        cleaner.join().map_err(|_| anyhow!("cannot remove the copy of the game"))?;
        Ok(library??)
    }
}
