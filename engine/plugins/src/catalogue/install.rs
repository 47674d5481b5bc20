//! Takes in the files that appear or change in the plugins folder, and lets go of those that leave.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use parlor_core::error::Reason;
use parlor_core::rules::Description;

use super::folder::{self, Listing};
use super::loader::Skip;
use super::{Catalogue, StoredSessions, blocking};
use crate::metrics;

const RETRY_INTERVAL: Duration = Duration::from_secs(10);

impl Catalogue {
    pub(super) async fn follow_folder(&mut self, sessions: &dyn StoredSessions) -> io::Result<()> {
        let listing = match self.folder.clone() {
            Some(path) => blocking(move || folder::list(&path)).await?,
            None => Listing::new(),
        };
        let names = self.changes.recent_names(&listing);
        for (name, _) in self.retries.extract_if(|_, due| *due <= Instant::now()) {
            self.changes.forget(&name);
        }
        for (name, path) in self.changes.settled(listing) {
            if let Err(skip) = self.install(&name, path.clone(), sessions).await {
                metrics::plugin_skipped();
                tracing::warn!(file = ?path, "skipped a plugin: {skip}");
                if let Skip::NotNow(_) = skip {
                    self.retries.insert(name, Instant::now() + RETRY_INTERVAL);
                }
            }
        }
        let mut removed = Vec::new();
        for place in 0..self.ledger.builds.len() {
            let entry = &mut self.ledger.builds[place];
            let gone: Vec<_> = entry.files.extract_if(.., |name| !names.contains(name)).collect();
            removed.extend(gone.iter().map(|name| (entry.game.clone(), name.clone())));
            if !gone.is_empty() && !entry.is_present() {
                self.keep_unless_replaceable(place, sessions).await;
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

    /// The builds that take over from a removed one have not seen the sessions that it played.
    async fn keep_unless_replaceable(&mut self, place: usize, sessions: &dyn StoredSessions) {
        let present = self.ledger.builds.iter().filter(|entry| entry.is_present());
        let heirs: Vec<_> = present.filter_map(|entry| entry.rules.clone()).collect();
        let entry = &mut self.ledger.builds[place];
        for heir in heirs {
            if entry.plays_a_version_of(heir.description())
                && let Err(why) = sessions.check_replay(&heir).await
            {
                tracing::warn!(game = %entry.game, "a removed build goes on playing: {why}");
                entry.is_irreplaceable = true;
            }
        }
    }

    /// If this fails, the file goes on standing for its last good build.
    async fn install(
        &mut self,
        name: &str,
        path: PathBuf,
        sessions: &dyn StoredSessions,
    ) -> Result<(), Skip> {
        let shelf = self.shelf.clone();
        let copy = blocking(move || {
            let library = folder::read(&path)
                .map_err(|error| Skip::Bad(format!("cannot read it: {error}")))?;
            shelf.put(&library).map_err(|error| Skip::NotNow(format!("cannot copy it: {error}")))
        })
        .await?;
        let known = self.ledger.find(&copy.digest);
        let is_vouched_for = known.as_ref().is_some_and(|entry| entry.is_present());
        let rules = match known.and_then(|entry| entry.rules.clone()) {
            Some(rules) if is_vouched_for => rules,
            _ => {
                let probed = self.loader.probe(copy).await?;
                if !is_vouched_for {
                    sessions.check_replay(&probed.rules).await.map_err(|refusal| match refusal
                        .reason
                    {
                        Reason::StoreUnavailable => Skip::NotNow(refusal.to_string()),
                        _ => Skip::Bad(format!("{refusal}; changed rules need a new version")),
                    })?;
                }
                let rules = self.loader.settle(probed).await?;
                for entry in &mut self.ledger.builds {
                    entry.is_irreplaceable &=
                        is_vouched_for || !entry.plays_a_version_of(rules.description());
                }
                rules
            }
        };
        self.ledger.accept(rules.clone());
        self.ledger.assign(name, &rules.description().digest);
        self.publish().await;
        announce(rules.description(), name);
        Ok(())
    }
}

pub(super) fn announce(game: &Description, from: &str) {
    let (rules_version, build) = (game.newest_version(), format!("{:.12}", game.digest));
    tracing::info!(game = %game.id, rules_version, %build, from, "loaded a game");
}
