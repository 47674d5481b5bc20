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

use super::bundled::BUNDLED;
use super::in_process::InProcess;
use super::worker::Limits;
use super::{Registry, RulesVersion, Shelf};
use crate::error::Refusal;
use crate::rules::Rules;
use crate::settings::Settings;
use collect::Moment;
use folder::Changes;
use ledger::Ledger;
use loader::Loader;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const MAX_COLLECT_INTERVAL: Duration = Duration::from_secs(60);

/// What the catalogue needs to know of the stored sessions.
#[async_trait]
pub trait Archive: Sync {
    /// Refuses a build that plays a sample of its versions' sessions otherwise than they went.
    async fn replays_alike(&self, build: &Arc<dyn Rules>) -> Result<(), Refusal>;

    async fn rules_in_use(&self) -> Result<Vec<RulesVersion>, Refusal>;
}

struct NoSessions;

#[async_trait]
impl Archive for NoSessions {
    async fn replays_alike(&self, _: &Arc<dyn Rules>) -> Result<(), Refusal> {
        Ok(())
    }

    async fn rules_in_use(&self) -> Result<Vec<RulesVersion>, Refusal> {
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
    pub(crate) fn new(settings: &Settings) -> Result<Self> {
        let shelf = match settings.store.libraries_folder() {
            Some(folder) => Shelf::open(&folder),
            None => Shelf::temporary(),
        };
        let shelf = shelf.context("cannot make a folder for the games' libraries")?;
        let mut ledger = Ledger::read(&shelf)?;
        for (name, library) in BUNDLED {
            let unloadable = || format!("cannot load the game {name}");
            let copy = shelf.put(library).with_context(unloadable)?;
            let rules = InProcess::open(&copy).with_context(unloadable)?;
            install::announce(rules.description(), "the engine's binary");
            ledger.accept(Arc::new(rules)).is_bundled = true;
        }
        let plugins = &settings.plugins;
        let registry = Arc::new(Registry::new(plugins.pins.clone()));
        registry.publish(ledger.loaded());
        let limits = Limits {
            deadline: plugins.timeout,
            memory: plugins.memory,
            idle: settings.idle_timeout,
        };
        Ok(Self {
            registry,
            shelf: Arc::new(shelf),
            loader: Loader { trusted: plugins.trusted.clone(), limits },
            ledger,
            saved: Vec::new(),
            folder: plugins.folder.clone(),
            changes: Changes::default(),
            retries: HashMap::new(),
        })
    }

    /// For a tool that plays games but has no store: loads the folder once.
    pub async fn without_sessions(settings: &Settings) -> Result<Self> {
        let mut catalogue = Self::new(settings)?;
        catalogue.load(&NoSessions).await?;
        Ok(catalogue)
    }

    /// Its isolated games can start workers only while the catalogue lives.
    pub fn registry(&self) -> Arc<Registry> {
        self.registry.clone()
    }

    /// Loads what is in the folder, and the earlier builds that sessions need.
    pub(crate) async fn load(&mut self, archive: &dyn Archive) -> Result<()> {
        self.follow_folder(archive).await.context("cannot read the plugins folder")?;
        self.collect(archive, Moment::StartUp).await?;
        for (game, version) in self.registry.pins() {
            if let Err(missing) = self.registry.version(&game, version) {
                tracing::warn!("{missing}, which pinned_rules gives to new sessions");
            }
        }
        Ok(())
    }

    pub(crate) async fn watch(&mut self, archive: &dyn Archive) -> Infallible {
        let collect_interval = self.loader.limits.idle.min(MAX_COLLECT_INTERVAL);
        let (mut collected, mut was_readable) = (Instant::now(), true);
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let followed = self.follow_folder(archive).await;
            if let (Err(error), true) = (&followed, was_readable) {
                tracing::warn!("cannot read the plugins folder, so its games stay: {error}");
            }
            was_readable = followed.is_ok();
            if collected.elapsed() >= collect_interval {
                if let Err(error) = self.collect(archive, Moment::Serving).await {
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
