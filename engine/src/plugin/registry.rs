//! Which build plays each version of each game.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::RwLock;

use crate::error::{Quoted, Reason, Result, suggest};
use crate::rules::Rules;

type Versions = BTreeMap<u32, Arc<dyn Rules>>;

#[derive(Default)]
pub struct Registry {
    games: RwLock<BTreeMap<String, Versions>>,
}

impl Registry {
    /// The build takes over every version that it plays.
    pub fn add(&self, rules: Arc<dyn Rules>) {
        let game = rules.description();
        let versions = game.rules_versions.iter().map(|&version| (version, rules.clone()));
        self.games.write().entry(game.id.clone()).or_default().extend(versions);
    }

    /// The build that new sessions of each game get, by id.
    pub(crate) fn offered(&self) -> Vec<Arc<dyn Rules>> {
        self.games.read().values().filter_map(newest).collect()
    }

    /// The build that new sessions of a game get.
    pub(crate) fn newest(&self, typed: &str) -> Result<Arc<dyn Rules>> {
        let id = game_id(typed);
        if id.is_empty() {
            return Err(Reason::InvalidField.because("game_id is missing"));
        }
        let games = self.games.read();
        games.get(&id).and_then(newest).ok_or_else(|| {
            let advice = suggest(&id, games.keys().map(String::as_str));
            Reason::GameNotFound.because(format!("there is no game {}; {advice}", Quoted(typed)))
        })
    }

    /// Every game and version that this engine can play.
    pub(crate) fn versions(&self) -> Vec<(String, u32)> {
        let games = self.games.read();
        games.iter().flat_map(|(id, builds)| builds.keys().map(|&it| (id.clone(), it))).collect()
    }

    /// The build that plays a session's rules.
    pub(crate) fn version(&self, id: &str, version: u32) -> Result<Arc<dyn Rules>> {
        let found = self.games.read().get(id).and_then(|versions| versions.get(&version).cloned());
        found.ok_or_else(|| {
            Reason::RulesUnavailable
                .because(format!("this engine lacks version {version} of the rules of {id}"))
        })
    }
}

fn newest(versions: &Versions) -> Option<Arc<dyn Rules>> {
    versions.values().next_back().cloned()
}

/// A game's id from the way someone typed it.
pub(crate) fn game_id(typed: &str) -> String {
    typed.trim().to_lowercase().replace(['_', ' '], "-")
}
