//! Keeps a replaced or removed build for as long as a session needs it, and no longer.

use std::collections::BTreeSet;
use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::rules::Rules;

use super::install::announce;
use super::loader::Skip;
use super::{Catalogue, StoredSessions, blocking};
use crate::metrics;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    StartUp,
    /// A session may be on its way to the store, so a build must be spare twice running.
    Serving,
}

impl Catalogue {
    pub(super) async fn collect(
        &mut self,
        sessions: &dyn StoredSessions,
        moment: Moment,
    ) -> Result<()> {
        let mut needed: BTreeSet<_> = self.registry.pins().collect();
        if self.ledger.builds.iter().any(|entry| !entry.is_present()) {
            needed.extend(sessions.rules_in_use().await?);
        }
        let mut dropped = Vec::new();
        for place in self.ledger.ranking().into_iter().rev() {
            let entry = &mut self.ledger.builds[place];
            let is_spare = !entry.is_present() && entry.versions().all(|it| !needed.contains(&it));
            let was_spare = std::mem::replace(&mut entry.was_spare, is_spare);
            if is_spare && (was_spare || moment == Moment::StartUp) {
                dropped.push(entry.digest.clone());
            }
            if !is_spare && self.restore(place).await {
                self.ledger.builds[place].versions().for_each(|it| _ = needed.remove(&it));
            }
        }
        self.ledger.builds.retain(|entry| !dropped.contains(&entry.digest));
        self.publish().await;

        let shelf = self.shelf.clone();
        let kept: Vec<_> = self.ledger.builds.iter().map(|entry| entry.digest.clone()).collect();
        if let Err(error) = blocking(move || shelf.sweep(&kept)).await {
            tracing::warn!("cannot remove the libraries that are no longer needed: {error}");
        }
        Ok(())
    }

    /// Loads a build from the shelf if need be, and tells whether it can play.
    async fn restore(&mut self, place: usize) -> bool {
        let entry = &self.ledger.builds[place];
        if entry.rules.is_some() {
            return true;
        }
        match self.load_shelved(entry.digest.clone()).await {
            Ok(rules) => {
                announce(rules.description(), "the engine's own copy");
                self.ledger.builds[place].rules = Some(rules);
                true
            }
            Err(skip) => {
                metrics::plugin_skipped();
                let (game, build) = (&entry.game, &entry.digest);
                tracing::warn!(%game, %build, "cannot load an earlier build: {skip}");
                false
            }
        }
    }

    async fn load_shelved(&self, digest: String) -> Result<Arc<dyn Rules>, Skip> {
        let shelf = self.shelf.clone();
        let copy = blocking(move || shelf.get(&digest)).await;
        let copy = copy.map_err(|error| Skip::Bad(error.to_string()))?;
        self.loader.settle(self.loader.probe(copy).await?).await
    }
}
