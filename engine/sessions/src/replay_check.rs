//! Checks a new build of a game by replaying stored sessions on it.

use std::sync::Arc;

use async_trait::async_trait;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{self, Event, History};
use parlor_core::registry::{Registry, Replayed, RulesId, StoredSessions};
use parlor_core::rules::Rules;
use parlor_store::{ReadOutcome, Store};

use crate::log::LogReader;
use crate::stored::LogId;

/// How many of each version's latest sessions a new build must replay.
const SAMPLE: usize = 100;
/// How many are replayed in development, where each is judged by itself.
const MAX_REPLAYED: usize = 1000;

pub(crate) struct ReplayCheck {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    logs: Arc<LogReader>,
}

impl ReplayCheck {
    pub(crate) fn new(store: Arc<dyn Store>, games: Arc<Registry>, logs: Arc<LogReader>) -> Self {
        Self { store, games, logs }
    }

    /// Returns `None` for a deleted or damaged session, which is no evidence against a build.
    async fn history(&self, id: &str) -> Result<Option<History>> {
        let ReadOutcome::Found(found) = self.store.read(id).await? else { return Ok(None) };
        match self.logs.history(&LogId::of_found(&found)).await {
            Ok(history) if history.for_each(|_, _| {}).is_ok() => Ok(Some(history)),
            Err(refusal) if refusal.cause.is_some() && refusal.reason != Reason::DataLoss => {
                Err(refusal)
            }
            _ => Ok(None),
        }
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
                if self.games.is_kept(&game.id, &id) {
                    continue;
                }
                let Some(history) = self.history(&id).await? else { continue };
                let Err(mut refusal) = replay(&history, build).await else { continue };
                // A session that the current build cannot replay either is no evidence.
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

    async fn replay_each(&self, build: &Arc<dyn Rules>) -> Result<Vec<Replayed>> {
        let (game, mut replayed) = (build.description(), Vec::new());
        for &version in &game.rules_versions {
            for session in self.store.recent_sessions(&game.id, version, MAX_REPLAYED).await? {
                let Some(history) = self.history(&session).await? else { continue };
                let is_same = replay(&history, build).await.is_ok();
                replayed.push(Replayed { session, version, is_same });
            }
        }
        Ok(replayed)
    }

    async fn exists(&self, session: &str) -> Result<bool> {
        Ok(matches!(self.store.read(session).await?, ReadOutcome::Found(_)))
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
