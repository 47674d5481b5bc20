//! Turns a shelved library into rules: in workers, or in this process if it is trusted.

use std::collections::BTreeSet;
use std::sync::Arc;

use parlor_core::rules::{Description, Rules, RulesError};

use super::blocking;
use super::probe::probe;
use crate::in_process::InProcess;
use crate::shelf::Shelved;
use crate::worker::{self, Enforced, Failure, Isolated, Limits};

/// Why a library was not loaded.
#[derive(Debug, thiserror::Error)]
pub enum Skip {
    #[error("{0}")]
    Bad(String),
    /// The trouble is the engine's own, and may pass.
    #[error("{0}")]
    NotNow(String),
}

pub struct Loader {
    /// Ids of games, and digests of builds.
    pub trusted: BTreeSet<String>,
    pub limits: Limits,
}

/// A build that has passed its probe, and is still in its worker.
pub struct Probed {
    pub rules: Arc<dyn Rules>,
    copy: Shelved,
    enforced: Enforced,
}

impl Loader {
    pub async fn probe(&self, copy: Shelved) -> Result<Probed, Skip> {
        worker::hide_memory().map_err(|error| Skip::NotNow(error.to_string()))?;
        let (rules, enforced) =
            Isolated::start(&copy, self.limits).await.map_err(|failure| match failure {
                Failure::NoProcess(_) => Skip::NotNow(failure.to_string()),
                _ => Skip::Bad(failure.to_string()),
            })?;
        let rules: Arc<dyn Rules> = Arc::new(rules);
        probe(&rules).await.map_err(|error| match error {
            RulesError::Unavailable(why) => Skip::NotNow(why),
            _ => Skip::Bad(format!("it failed a short random game: {error}")),
        })?;
        Ok(Probed { rules, copy, enforced })
    }

    /// Moves a trusted build into this process, which cannot be undone.
    pub async fn settle(&self, probed: Probed) -> Result<Arc<dyn Rules>, Skip> {
        let Probed { rules, copy, enforced } = probed;
        let game = rules.description();
        if self.trusts(game) {
            let opened = blocking(move || InProcess::open(&copy)).await;
            return Ok(Arc::new(opened.map_err(|error| Skip::Bad(error.to_string()))?));
        }
        match enforced.is_complete() {
            true => tracing::info!(game = %game.id, "isolated: {enforced}"),
            false => tracing::warn!(game = %game.id, "isolated only in part: {enforced}"),
        }
        Ok(rules)
    }

    fn trusts(&self, game: &Description) -> bool {
        // A library picks its own id, and must not pass for a build by taking its digest as one.
        let is_name = game.id.len() != game.digest.len();
        self.trusted.contains(&game.digest) || is_name && self.trusted.contains(&game.id)
    }
}
