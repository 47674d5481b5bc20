//! In development a game's rules change without a new version. A session that the new build does
//! not replay is kept on the build that has played it so far.

use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::registry::Replayed;
use parlor_core::rules::Rules;

use super::{Catalogue, StoredSessions};

impl Catalogue {
    /// The digests of the builds of this game, from the one with the highest priority.
    pub(super) fn builds_of(&self, game: &str) -> Vec<String> {
        let entries = self.build_list.by_priority().into_iter().rev();
        let entries = entries.map(|index| &self.build_list.builds[index]);
        entries.filter(|entry| entry.game == game).map(|entry| entry.digest.clone()).collect()
    }

    /// Decides for each session whether it moves to the new build, or stays on one of the `earlier`
    /// builds. Returns how many move.
    pub(super) async fn divide_sessions(
        &mut self,
        new: &Arc<dyn Rules>,
        earlier: &[String],
        sessions: &dyn StoredSessions,
    ) -> Result<usize> {
        let (game, mut moved) = (new.description(), 0);
        for Replayed { session, version, is_same } in sessions.replay_each(new).await? {
            let builds = &mut self.build_list.builds;
            if is_same {
                builds.iter_mut().for_each(|entry| _ = entry.sessions.remove(&session));
                moved += 1;
            } else if builds.iter().all(|entry| !entry.sessions.contains(&session)) {
                let mut indexes = (earlier.iter().filter(|digest| **digest != game.digest))
                    .filter_map(|digest| builds.iter().position(|entry| entry.digest == *digest));
                let Some(index) = indexes.find(|&it| builds[it].rules_versions.contains(&version))
                else {
                    continue;
                };
                let build = format!("{:.12}", builds[index].digest);
                tracing::info!(
                    game = %game.id, %session, %build,
                    "a session stays on its old build, since the new one does not replay it"
                );
                builds[index].sessions.insert(session);
            }
        }
        Ok(moved)
    }

    /// Lets go of the sessions that have been deleted, so that their builds can be too.
    pub(super) async fn forget_deleted_sessions(
        &mut self,
        sessions: &dyn StoredSessions,
    ) -> Result<()> {
        for entry in &mut self.build_list.builds {
            for session in entry.sessions.clone() {
                if !sessions.exists(&session).await? {
                    entry.sessions.remove(&session);
                }
            }
        }
        Ok(())
    }
}
