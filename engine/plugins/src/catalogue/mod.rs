//! Keeps the registry in step with the bundled games, the plugins folder and the stored sessions.

mod build_list;
mod collect;
mod folder;
mod install;
mod kept_sessions;
mod load_errors;
mod loader;
mod smoke_test;

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use async_trait::async_trait;
use build_list::BuildList;
use collect::Phase;
use folder::ChangeTracker;
use load_errors::LoadErrors;
use loader::Loader;
pub(crate) use loader::try_in_worker;
use parlor_core::error::Refusal;
use parlor_core::registry::{Registry, Replayed, RulesId, StoredSessions};
use parlor_core::rules::{Hosting, Rules};
use tokio::sync::OnceCell;

use super::in_process::InProcess;
use super::library_cache::CachedLibrary;
use super::worker::Limits;
use super::{Config, DevStatus, LibraryCache, OutputSink};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// An author waits to see each save.
const DEV_POLL_INTERVAL: Duration = Duration::from_millis(150);
const MAX_COLLECT_INTERVAL: Duration = Duration::from_secs(60);

struct NoSessions;

#[async_trait]
impl StoredSessions for NoSessions {
    async fn check_replay(&self, _: &Arc<dyn Rules>) -> Result<(), Refusal> {
        Ok(())
    }

    async fn replay_each(&self, _: &Arc<dyn Rules>) -> Result<Vec<Replayed>, Refusal> {
        Ok(Vec::new())
    }

    async fn exists(&self, _: &str) -> Result<bool, Refusal> {
        Ok(false)
    }

    async fn rules_in_use(&self) -> Result<Vec<RulesId>, Refusal> {
        Ok(Vec::new())
    }
}

/// Tracks every build of every game, and publishes the loaded ones to the [`Registry`].
pub struct Catalogue {
    registry: Arc<Registry>,
    cache: Arc<LibraryCache>,
    loader: Loader,
    /// The library that runs scripts.
    interpreter: &'static [u8],
    interpreter_copy: OnceCell<CachedLibrary>,
    /// Set in development, where a game's rules may change without a new version.
    dev_status: Option<Arc<DevStatus>>,
    build_list: BuildList,
    /// The JSON of the build list as it was last saved.
    saved: Vec<u8>,
    folder: Option<PathBuf>,
    changes: ChangeTracker,
    /// When to retry each file that was skipped because of a temporary problem.
    retries: HashMap<String, Instant>,
    load_errors: LoadErrors,
}

impl Catalogue {
    /// Loads only the bundled games. [`Self::load`] adds the plugins.
    pub fn new(config: Config) -> Result<Self> {
        let dev_status = config.dev.then(Arc::<DevStatus>::default);
        let log = config.dev.then(OutputSink::log).transpose()?;
        let workbench_output =
            log.as_ref().zip(dev_status.clone()).map(|(log, status)| log.with_copy_to(status));
        let limits = Limits { workbench_output, ..Limits::new(&config, log) };
        let (cache, place) = match config.cache_folder {
            Some(folder) => (LibraryCache::open(&folder), folder),
            None => (LibraryCache::temporary(), std::env::temp_dir()),
        };
        let cache = cache.with_context(|| {
            format!("cannot make a folder for the games' libraries at {}", place.display())
        })?;
        let mut build_list = BuildList::read(&cache)?;
        for (name, library) in config.bundled {
            let unloadable = || format!("cannot load the game {name}");
            let copy = cache.put(library).with_context(unloadable)?;
            let hosting = Hosting { is_bundled: true, ..Hosting::default() };
            let rules = InProcess::open(&copy, hosting).with_context(unloadable)?;
            install::log_loaded(rules.description(), "the engine's binary");
            build_list.accept(Arc::new(rules)).is_bundled = true;
        }

        let registry = Arc::new(Registry::new(config.pins));
        registry.publish(build_list.loaded());
        Ok(Self {
            registry,
            cache: Arc::new(cache),
            loader: Loader { trusted: config.trusted, limits },
            interpreter: config.interpreter,
            interpreter_copy: OnceCell::new(),
            dev_status,
            build_list,
            saved: Vec::new(),
            folder: config.folder,
            changes: ChangeTracker::default(),
            retries: HashMap::new(),
            load_errors: LoadErrors::default(),
        })
    }

    /// Loads the folder once, for a tool that plays games but has no store.
    pub async fn without_sessions(config: Config) -> Result<Self> {
        let mut catalogue = Self::new(config)?;
        catalogue.load(&NoSessions).await?;
        Ok(catalogue)
    }

    /// The registry's isolated games can start workers only as long as the catalogue exists.
    pub fn registry(&self) -> Arc<Registry> {
        self.registry.clone()
    }

    /// `None` except in development.
    pub fn dev_status(&self) -> Option<Arc<DevStatus>> {
        self.dev_status.clone()
    }

    /// Loads what is in the folder, and the earlier builds that sessions need.
    pub async fn load(&mut self, sessions: &dyn StoredSessions) -> Result<()> {
        // These come first, so that their sessions are not held against the files in the folder.
        for index in 0..self.build_list.builds.len() {
            if !self.build_list.builds[index].sessions.is_empty() {
                self.ensure_loaded(index).await;
            }
        }
        self.registry.publish(self.build_list.loaded());
        self.sync_folder(sessions).await.context("cannot read the plugins folder")?;
        self.collect_garbage(sessions, Phase::StartUp).await?;
        for RulesId { game, version } in self.registry.pins() {
            if let Err(missing) = self.registry.version(&game, version) {
                tracing::warn!("{missing}, which pinned_rules gives to new sessions");
            }
        }
        Ok(())
    }

    /// Polls the folder for changes, and from time to time deletes unused builds.
    pub async fn watch(&mut self, sessions: &dyn StoredSessions) -> Infallible {
        let collect_interval = self.loader.limits.idle.min(MAX_COLLECT_INTERVAL);
        let (mut collected, mut was_readable) = (Instant::now(), true);
        let interval = if self.dev_status.is_some() { DEV_POLL_INTERVAL } else { POLL_INTERVAL };
        loop {
            tokio::time::sleep(interval).await;
            let synced = self.sync_folder(sessions).await;
            if let (Err(error), true) = (&synced, was_readable) {
                tracing::warn!("cannot read the plugins folder, so its games stay: {error}");
            }
            was_readable = synced.is_ok();
            if collected.elapsed() >= collect_interval {
                if let Err(error) = self.collect_garbage(sessions, Phase::Serving).await {
                    tracing::warn!("cannot tell which builds are still needed: {error}");
                }
                collected = Instant::now();
            }
        }
    }

    /// Makes the loaded builds available to sessions. The build list is saved first, so that no
    /// session begins on a build that would be unknown after a restart. If saving fails, the builds
    /// are published anyway and the next garbage collection tries again.
    async fn publish(&mut self) {
        if let Err(error) = self.save().await {
            let file = self.cache.index_path();
            tracing::warn!(?file, "cannot save the list of builds: {error}");
        }
        if let Some(status) = &self.dev_status {
            let files = self
                .build_list
                .builds
                .iter()
                .filter_map(|entry| Some((entry.digest.clone(), entry.files.first()?.clone())));
            status.set_files(files.collect());
        }
        self.registry.publish(self.build_list.loaded());
    }

    async fn save(&mut self) -> Result<()> {
        let (cache, json) = (self.cache.clone(), serde_json::to_vec_pretty(&self.build_list)?);
        if json != self.saved {
            self.saved = run_blocking(move || {
                cache.write_atomically(&cache.index_path(), &json).map(|()| json)
            })
            .await?;
        }
        Ok(())
    }
}

/// Runs file access and dynamic loading on a blocking thread, so that they do not delay calls.
async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(outcome) => outcome,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is shutting down, and will drop this task too.
        Err(_) => std::future::pending().await,
    }
}
