//! Garbage collection of builds: one that was replaced or removed is kept while a session needs it.

use std::collections::BTreeSet;
use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::rules::Rules;

use super::build_list::BuildEntry;
use super::install::log_loaded;
use super::loader::SkipReason;
use super::{Catalogue, StoredSessions, run_blocking};
use crate::game_files::FileKind;
use crate::metrics;

/// When a collection runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    StartUp,
    /// A new session may not have reached the store yet, so a build is dropped only if two
    /// collections in a row find it unused.
    Serving,
}

impl Catalogue {
    /// Loads the earlier builds that sessions or pinned versions need, and deletes the others.
    pub(super) async fn collect_garbage(
        &mut self,
        sessions: &dyn StoredSessions,
        phase: Phase,
    ) -> Result<()> {
        let mut needed: BTreeSet<_> = self.registry.pins().collect();
        if self.build_list.builds.iter().any(|entry| !entry.is_present()) {
            needed.extend(sessions.rules_in_use().await?);
        }
        self.forget_deleted_sessions(sessions).await?;
        let mut dropped = Vec::new();
        for index in self.build_list.by_priority().into_iter().rev() {
            let entry = &mut self.build_list.builds[index];
            let is_unused = !entry.is_present()
                && entry.sessions.is_empty()
                && entry.versions().all(|it| !needed.contains(&it));
            let was_unused = std::mem::replace(&mut entry.was_unused, is_unused);
            if is_unused && (was_unused || phase == Phase::StartUp) {
                dropped.push(entry.digest.clone());
            }
            if !is_unused && self.ensure_loaded(index).await {
                self.build_list.builds[index].versions().for_each(|it| _ = needed.remove(&it));
            }
        }
        self.build_list.builds.retain(|entry| !dropped.contains(&entry.digest));
        self.publish().await;

        let cache = self.cache.clone();
        let kept: Vec<_> =
            self.build_list.builds.iter().map(|entry| entry.digest.clone()).collect();
        if let Err(error) = run_blocking(move || cache.remove_unused(&kept)).await {
            tracing::warn!("cannot remove the libraries that are no longer needed: {error}");
        }
        Ok(())
    }

    /// Loads a build from the cache unless it is loaded already. Returns whether it can be played.
    pub(super) async fn ensure_loaded(&mut self, index: usize) -> bool {
        let entry = &self.build_list.builds[index];
        if entry.rules.is_some() {
            return true;
        }
        match self.load_cached(entry).await {
            Ok(rules) => {
                log_loaded(rules.description(), "the engine's own copy");
                self.build_list.builds[index].rules = Some(rules);
                true
            }
            Err(reason) => {
                metrics::plugin_skipped();
                let (game, build) = (&entry.game, &entry.digest);
                tracing::warn!(%game, %build, "cannot load an earlier build: {reason}");
                false
            }
        }
    }

    async fn load_cached(&self, entry: &BuildEntry) -> Result<Arc<dyn Rules>, SkipReason> {
        let kind = if entry.script.is_some() { FileKind::Script } else { FileKind::Library };
        let (cache, digest) = (self.cache.clone(), entry.digest.clone());
        let copy = run_blocking(move || cache.get(kind, &digest)).await;
        let copy = copy.map_err(|error| SkipReason::BadLibrary(error.to_string()))?;
        let files = self.files_of(entry.script.as_ref().unwrap_or(&entry.game), kind, copy).await?;
        self.loader.activate(self.loader.smoke_test(files).await?).await
    }
}
