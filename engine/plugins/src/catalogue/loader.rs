//! Loads a cached library: in worker processes, or in this process if it is trusted.

use std::collections::BTreeSet;
use std::sync::Arc;

use parlor_core::rules::{Description, Rules, RulesError};

use super::run_blocking;
use super::smoke_test::smoke_test;
use crate::in_process::InProcess;
use crate::library_cache::CachedLibrary;
use crate::worker::{self, Failure, Isolated, Limits, Protections};

/// Why a library was not loaded.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SkipReason {
    /// The library is at fault, so it is not tried again until its file changes.
    #[error("{0}")]
    BadLibrary(String),
    /// The engine is at fault, so the library is tried again later.
    #[error("{0}")]
    Temporary(String),
}

pub(crate) struct Loader {
    /// The game ids and build digests that may run in the engine's own process.
    pub trusted: BTreeSet<String>,
    pub limits: Limits,
}

/// A build that has passed its smoke test, and is still running in a worker.
pub(crate) struct TestedBuild {
    pub rules: Arc<dyn Rules>,
    copy: CachedLibrary,
    protections: Protections,
}

impl Loader {
    /// Starts the library in a worker, even if it is trusted, and plays a short game with it.
    pub(crate) async fn smoke_test(&self, copy: CachedLibrary) -> Result<TestedBuild, SkipReason> {
        worker::hide_memory().map_err(|error| SkipReason::Temporary(error.to_string()))?;
        let (rules, protections) =
            Isolated::start(&copy, &self.limits).await.map_err(|failure| match failure {
                Failure::NoProcess(_) | Failure::Evicted => {
                    SkipReason::Temporary(failure.to_string())
                }
                _ => SkipReason::BadLibrary(failure.to_string()),
            })?;
        let rules: Arc<dyn Rules> = Arc::new(rules);
        smoke_test(&rules).await.map_err(|error| match error {
            RulesError::Unavailable(why) => SkipReason::Temporary(why),
            _ => SkipReason::BadLibrary(format!("it failed a short random game: {error}")),
        })?;
        Ok(TestedBuild { rules, copy, protections })
    }

    /// Returns the rules that sessions will use. A trusted build is loaded into this process, which
    /// cannot be undone. Any other stays in its workers.
    pub(crate) async fn activate(&self, tested: TestedBuild) -> Result<Arc<dyn Rules>, SkipReason> {
        let TestedBuild { rules, copy, protections } = tested;
        let game = rules.description();
        if self.trusts(game) {
            let opened = run_blocking(move || InProcess::open(&copy)).await;
            return Ok(Arc::new(
                opened.map_err(|error| SkipReason::BadLibrary(error.to_string()))?,
            ));
        }
        match protections.is_complete() {
            true => tracing::info!(game = %game.id, "isolated: {protections}"),
            false => tracing::warn!(game = %game.id, "isolated only in part: {protections}"),
        }
        Ok(rules)
    }

    fn trusts(&self, game: &Description) -> bool {
        // A library chooses its own id, so it could use the digest of a trusted build as one.
        let can_be_id = game.id.len() != game.digest.len();
        self.trusted.contains(&game.digest) || can_be_id && self.trusted.contains(&game.id)
    }
}
