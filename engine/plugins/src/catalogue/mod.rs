//! Keeps the registry in step with the bundled games, the plugins folder and the stored sessions.

mod collect;
mod folder;
mod install;
mod ledger;
mod loader;
mod probe;

use std::collections::HashMap;
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use async_trait::async_trait;
use collect::Moment;
use folder::Changes;
use ledger::Ledger;
use loader::Loader;
use parlor_core::error::Refusal;
use parlor_core::registry::{Registry, RulesId, StoredSessions};
use parlor_core::rules::Rules;

use super::in_process::InProcess;
use super::worker::Limits;
use super::{Config, Shelf};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const MAX_COLLECT_INTERVAL: Duration = Duration::from_secs(60);

struct NoSessions;

#[async_trait]
impl StoredSessions for NoSessions {
    async fn check_replay(&self, _: &Arc<dyn Rules>) -> Result<(), Refusal> {
        Ok(())
    }

    async fn rules_in_use(&self) -> Result<Vec<RulesId>, Refusal> {
        Ok(Vec::new())
    }
}

pub struct Catalogue {
    registry: Arc<Registry>,
    shelf: Arc<Shelf>,
    loader: Loader,
    ledger: Ledger,
    /// The ledger as the shelf has it.
    saved: Vec<u8>,
    folder: Option<PathBuf>,
    changes: Changes,
    /// When to look again at each file that was skipped through no fault of its own.
    retries: HashMap<String, Instant>,
}

impl Catalogue {
    /// With only the bundled games loaded.
    pub fn new(config: Config) -> Result<Self> {
        let shelf = match config.cache_folder {
            Some(folder) => Shelf::open(&folder),
            None => Shelf::temporary(),
        };
        let shelf = shelf.context("cannot make a folder for the games' libraries")?;
        let mut ledger = Ledger::read(&shelf)?;
        for (name, library) in config.bundled {
            let unloadable = || format!("cannot load the game {name}");
            let copy = shelf.put(library).with_context(unloadable)?;
            let rules = InProcess::open(&copy).with_context(unloadable)?;
            install::announce(rules.description(), "the engine's binary");
            ledger.accept(Arc::new(rules)).is_bundled = true;
        }

        let registry = Arc::new(Registry::new(config.pins));
        registry.publish(ledger.loaded());
        let limits =
            Limits { deadline: config.timeout, memory: config.memory, idle: config.idle_timeout };
        Ok(Self {
            registry,
            shelf: Arc::new(shelf),
            loader: Loader { trusted: config.trusted, limits },
            ledger,
            saved: Vec::new(),
            folder: config.folder,
            changes: Changes::default(),
            retries: HashMap::new(),
        })
    }

    /// For a tool that plays games but has no store: loads the folder once.
    pub async fn without_sessions(config: Config) -> Result<Self> {
        let mut catalogue = Self::new(config)?;
        catalogue.load(&NoSessions).await?;
        Ok(catalogue)
    }

    /// Its isolated games can start workers only while the catalogue lives.
    pub fn registry(&self) -> Arc<Registry> {
        self.registry.clone()
    }

    /// Loads what is in the folder, and the earlier builds that sessions need.
    pub async fn load(&mut self, sessions: &dyn StoredSessions) -> Result<()> {
        self.follow_folder(sessions).await.context("cannot read the plugins folder")?;
        self.collect(sessions, Moment::StartUp).await?;
        for RulesId { game, version } in self.registry.pins() {
            if let Err(missing) = self.registry.version(&game, version) {
                tracing::warn!("{missing}, which pinned_rules gives to new sessions");
            }
        }
        Ok(())
    }

    pub async fn watch(&mut self, sessions: &dyn StoredSessions) -> Infallible {
        let collect_interval = self.loader.limits.idle.min(MAX_COLLECT_INTERVAL);
        let (mut collected, mut was_readable) = (Instant::now(), true);
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let followed = self.follow_folder(sessions).await;
            if let (Err(error), true) = (&followed, was_readable) {
                tracing::warn!("cannot read the plugins folder, so its games stay: {error}");
            }
            was_readable = followed.is_ok();
            if collected.elapsed() >= collect_interval {
                if let Err(error) = self.collect(sessions, Moment::Serving).await {
                    tracing::warn!("cannot tell which builds are still needed: {error}");
                }
                collected = Instant::now();
            }
        }
    }

    /// Saves the ledger first, so that no session begins on a build that a restart would not know.
    /// If that fails, play goes on and the next collection tries again.
    async fn publish(&mut self) {
        if let Err(error) = self.save().await {
            tracing::warn!(file = ?self.shelf.index(), "cannot save the list of builds: {error}");
        }
        self.registry.publish(self.ledger.loaded());
    }

    async fn save(&mut self) -> Result<()> {
        let (shelf, json) = (self.shelf.clone(), serde_json::to_vec_pretty(&self.ledger)?);
        if json != self.saved {
            self.saved =
                blocking(move || shelf.write(&shelf.index(), &json).map(|()| json)).await?;
        }
        Ok(())
    }
}

/// Keeps the file system and the dynamic loader off the threads that serve calls.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(outcome) => outcome,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is shutting down, and will drop this task too.
        Err(_) => std::future::pending().await,
    }
}
