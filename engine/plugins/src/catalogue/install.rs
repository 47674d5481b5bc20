//! Installs the files that are new or changed in the plugins folder, and handles removed ones.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use parlor_core::error::Reason;
use parlor_core::rules::Description;

use super::folder::{self, FolderContents};
use super::loader::SkipReason;
use super::{Catalogue, StoredSessions, run_blocking};
use crate::metrics;

const RETRY_INTERVAL: Duration = Duration::from_secs(10);

impl Catalogue {
    pub(super) async fn sync_folder(&mut self, sessions: &dyn StoredSessions) -> io::Result<()> {
        let listing = match self.folder.clone() {
            Some(path) => run_blocking(move || folder::list(&path)).await?,
            None => FolderContents::new(),
        };
        let names = self.changes.recent_names(&listing);
        for (name, _) in self.retries.extract_if(|_, due| *due <= Instant::now()) {
            self.changes.forget(&name);
        }
        for (name, path) in self.changes.stable_changes(listing) {
            if let Err(reason) = self.install(&name, path.clone(), sessions).await {
                metrics::plugin_skipped();
                tracing::warn!(file = ?path, "skipped a plugin: {reason}");
                if let SkipReason::Temporary(_) = reason {
                    self.retries.insert(name, Instant::now() + RETRY_INTERVAL);
                }
            }
        }
        let mut removed = Vec::new();
        for index in 0..self.build_list.builds.len() {
            let entry = &mut self.build_list.builds[index];
            let gone: Vec<_> = entry.files.extract_if(.., |name| !names.contains(name)).collect();
            removed.extend(gone.iter().map(|name| (entry.game.clone(), name.clone())));
            if !gone.is_empty() && !entry.is_present() {
                self.keep_unless_replaceable(index, sessions).await;
            }
        }
        if !removed.is_empty() {
            self.publish().await;
        }
        for (game, file) in removed {
            tracing::info!(%game, ?file, "a plugin was removed");
        }
        Ok(())
    }

    /// Marks a removed build as irreplaceable if a build that would take over its sessions cannot
    /// replay them. Those builds may have been installed before the sessions existed.
    async fn keep_unless_replaceable(&mut self, index: usize, sessions: &dyn StoredSessions) {
        let present = self.build_list.builds.iter().filter(|entry| entry.is_present());
        let successors: Vec<_> = present.filter_map(|entry| entry.rules.clone()).collect();
        let entry = &mut self.build_list.builds[index];
        for successor in successors {
            if entry.plays_a_version_of(successor.description())
                && let Err(why) = sessions.check_replay(&successor).await
            {
                tracing::warn!(game = %entry.game, "a removed build goes on playing: {why}");
                entry.is_irreplaceable = true;
            }
        }
    }

    /// Copies, tests and publishes one file. If this fails, the file's last good build stays in
    /// use.
    async fn install(
        &mut self,
        name: &str,
        path: PathBuf,
        sessions: &dyn StoredSessions,
    ) -> Result<(), SkipReason> {
        let cache = self.cache.clone();
        let copy = run_blocking(move || {
            let library = folder::read(&path)
                .map_err(|error| SkipReason::BadLibrary(format!("cannot read it: {error}")))?;
            cache
                .put(&library)
                .map_err(|error| SkipReason::Temporary(format!("cannot copy it: {error}")))
        })
        .await?;
        let known = self.build_list.find(&copy.digest);
        let is_already_present = known.as_ref().is_some_and(|entry| entry.is_present());
        let rules = match known.and_then(|entry| entry.rules.clone()) {
            Some(rules) if is_already_present => rules,
            _ => {
                let tested = self.loader.smoke_test(copy).await?;
                if !is_already_present {
                    sessions.check_replay(&tested.rules).await.map_err(|refusal| match refusal
                        .reason
                    {
                        Reason::StoreUnavailable => SkipReason::Temporary(refusal.to_string()),
                        _ => SkipReason::BadLibrary(format!(
                            "{refusal}; changed rules need a new version"
                        )),
                    })?;
                }
                let rules = self.loader.activate(tested).await?;
                // A new build has just replayed the stored sessions, so it can take them over.
                for entry in &mut self.build_list.builds {
                    entry.is_irreplaceable &=
                        is_already_present || !entry.plays_a_version_of(rules.description());
                }
                rules
            }
        };
        self.build_list.accept(rules.clone());
        self.build_list.assign(name, &rules.description().digest);
        self.publish().await;
        log_loaded(rules.description(), name);
        Ok(())
    }
}

pub(super) fn log_loaded(game: &Description, from: &str) {
    let (rules_version, build) = (game.newest_version(), format!("{:.12}", game.digest));
    tracing::info!(game = %game.id, rules_version, %build, from, "loaded a game");
}
