//! Checks a new build of a game by replaying stored sessions on it.

use std::sync::Arc;

use async_trait::async_trait;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{self, Event, History};
use parlor_core::registry::{Registry, RulesId, StoredSessions};
use parlor_core::rules::Rules;
use parlor_store::{ReadOutcome, Store};

use crate::log::LogReader;
use crate::stored::LogId;

/// How many of each version's latest sessions a new build must replay.
const SAMPLE: usize = 100;

pub(crate) struct ReplayCheck {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    logs: Arc<LogReader>,
}

impl ReplayCheck {
    pub(crate) fn new(store: Arc<dyn Store>, games: Arc<Registry>, logs: Arc<LogReader>) -> Self {
        Self { store, games, logs }
    }
}

#[async_trait]
impl StoredSessions for ReplayCheck {
    async fn check_replay(&self, build: &Arc<dyn Rules>) -> Result<()> {
        let game = build.description();
        for &version in &game.rules_versions {
            let current = self.games.version(&game.id, version).ok();
            let current = current.filter(|current| current.description().digest != game.digest);
            for id in self.store.recent_sessions(&game.id, version, SAMPLE).await? {
                // A deleted or damaged session is no evidence against the build.
                let ReadOutcome::Found(found) = self.store.read(&id).await? else { continue };
                let log = LogId::of_found(&found);
                let history = match self.logs.history(&log).await {
                    Ok(history) if history.for_each(|_, _| {}).is_ok() => history,
                    Err(refusal)
                        if refusal.cause.is_some() && refusal.reason != Reason::DataLoss =>
                    {
                        return Err(refusal);
                    }
                    _ => continue,
                };
                let Err(mut refusal) = replay(&history, build).await else { continue };
                // Nor is a session that the current build cannot replay either.
                if let Some(current) = &current
                    && replay(&history, current).await.is_err()
                {
                    continue;
                }
                refusal.message = format!("in session {id}, {}", refusal.message);
                return Err(refusal);
            }
        }
        Ok(())
    }

    async fn rules_in_use(&self) -> Result<Vec<RulesId>> {
        Ok(self.store.rules_in_use().await?)
    }
}

/// A replay plays only the last game, so it is called for each game of a match.
async fn replay(history: &History, rules: &Arc<dyn Rules>) -> Result<()> {
    let head = history.version();
    let mut table = None;
    for (version, (_, event)) in (1..).zip(history.entries()) {
        if version == head || matches!(event, Event::GameEnded { .. }) {
            table = Some(referee::replay(history, rules, table, version).await?.table);
        }
    }
    Ok(())
}
