//! What the stored sessions say about a game's builds.

use std::sync::Arc;

use async_trait::async_trait;

use super::{Hub, log};
use crate::error::Result;
use crate::plugin::{Archive, RulesVersion};
use crate::referee::{Event, History};
use crate::rules::Rules;
use crate::store::Stored;

/// How many of each version's latest sessions a new build must replay.
const SAMPLE: usize = 100;

#[async_trait]
impl Archive for Hub {
    async fn replays_alike(&self, build: &Arc<dyn Rules>) -> Result<()> {
        let game = build.description();
        for &version in &game.rules_versions {
            let present = self.games.version(&game.id, version).ok();
            let present = present.filter(|present| present.description().digest != game.digest);
            for id in self.store.recent_sessions(&game.id, version, SAMPLE).await? {
                // A session that is gone or damaged says nothing against the build.
                let Stored::Log { commits, .. } = self.store.read(&id).await? else { continue };
                let Ok((history, _)) = log::read_commits(&commits) else { continue };
                if history.without_rules().is_err() {
                    continue;
                }
                let Err(mut refusal) = replay(&history, build).await else { continue };
                // Nor does one that the present build cannot replay either.
                if let Some(present) = &present
                    && replay(&history, present).await.is_err()
                {
                    continue;
                }
                refusal.message = format!("in session {id}, {}", refusal.message);
                return Err(refusal);
            }
        }
        Ok(())
    }

    async fn rules_in_use(&self) -> Result<Vec<RulesVersion>> {
        let in_use = self.store.rules_in_use().await?;
        Ok(in_use.into_iter().map(|rules| (rules.game, rules.version)).collect())
    }
}

/// A replay plays only the game that it ends in, so each of a match's games needs its own.
async fn replay(history: &History, rules: &Arc<dyn Rules>) -> Result<()> {
    let head = history.entries().len() as u64;
    let mut table = None;
    for (version, (_, event)) in (1..).zip(history.entries()) {
        if version == head || matches!(event, Event::GameEnded { .. }) {
            table = Some(history.replay(rules, table, version).await?.table);
        }
    }
    Ok(())
}
