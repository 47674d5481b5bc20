//! Which build plays each version of each game, and which version new sessions get.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::RwLock;

use crate::error::{Quoted, Reason, Refusal, Result, suggest};
use crate::rules::{Answer, Call, Description, Rules, RulesError};

/// One version of one game's rules.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RulesId {
    pub game: String,
    pub version: u32,
}

/// What the plugin loader must know of the stored sessions before it replaces or drops a build.
#[async_trait]
pub trait StoredSessions: Sync {
    /// Replays a sample of the sessions of the build's versions, and refuses it if one differs.
    async fn check_replay(&self, build: &Arc<dyn Rules>) -> Result<()>;

    async fn rules_in_use(&self) -> Result<Vec<RulesId>>;
}

#[derive(Default)]
pub struct Registry {
    pins: BTreeMap<String, u32>,
    games: RwLock<BTreeMap<String, Game>>,
}

#[derive(Default)]
struct Game {
    versions: BTreeMap<u32, Arc<dyn Rules>>,
    /// `None` if the game is only here for the sessions that began with it.
    offer: Option<Result<Arc<dyn Rules>>>,
}

pub struct Build {
    pub rules: Arc<dyn Rules>,
    /// Whether it is bundled or in the folder, and so may begin sessions.
    pub is_present: bool,
}

impl Registry {
    /// New sessions of a pinned game get that version instead of the highest.
    pub fn new(pins: BTreeMap<String, u32>) -> Self {
        Self { pins, games: RwLock::default() }
    }

    /// Replaces all builds. Of those that share a version, the last plays it.
    pub fn publish(&self, builds: impl Iterator<Item = Build>) {
        let (mut games, mut highest) = (BTreeMap::<String, Game>::new(), BTreeMap::new());
        for Build { rules, is_present } in builds {
            let game = rules.description();
            let versions = game.rules_versions.iter().map(|&version| (version, rules.clone()));
            games.entry(game.id.clone()).or_default().versions.extend(versions);
            if is_present {
                let highest = highest.entry(game.id.clone()).or_default();
                *highest = game.newest_version().max(*highest);
            }
        }
        for (id, game) in &mut games {
            game.offer = highest.get(id).map(|highest| {
                let version = *self.pins.get(id).unwrap_or(highest);
                let rules = game.versions.get(&version).ok_or_else(|| missing(id, version))?;
                Ok(UpTo::version(rules, version))
            });
        }
        *self.games.write() = games;
    }

    /// The build that new sessions of each game get, by id.
    pub fn offered(&self) -> Vec<Arc<dyn Rules>> {
        self.games.read().values().filter_map(|game| game.offer.clone()?.ok()).collect()
    }

    /// The build that new sessions of a game get. They get the newest version that it describes.
    pub fn newest(&self, typed: &str) -> Result<Arc<dyn Rules>> {
        let id = game_id(typed);
        if id.is_empty() {
            return Err(Reason::InvalidField.because("game_id is missing"));
        }
        let games = self.games.read();
        let why = match games.get(&id) {
            Some(Game { offer: Some(offer), .. }) => return offer.clone(),
            Some(_) => format!("{id} has been removed, and only its sessions in play go on"),
            None => {
                let offered = games.iter().filter(|(_, game)| game.offer.is_some());
                let advice = suggest(&id, offered.map(|(id, _)| id.as_str()));
                format!("there is no game {}; {advice}", Quoted(typed))
            }
        };
        Err(Reason::GameNotFound.because(why))
    }

    /// The build that plays a session's rules.
    pub fn version(&self, id: &str, version: u32) -> Result<Arc<dyn Rules>> {
        let found = self.games.read().get(id).and_then(|game| game.versions.get(&version).cloned());
        found.ok_or_else(|| missing(id, version))
    }

    /// Whether no other build has taken this version over.
    pub fn is_current(&self, rules: &Arc<dyn Rules>, version: u32) -> bool {
        let build = rules.description();
        let games = self.games.read();
        let current = games.get(&build.id).and_then(|game| game.versions.get(&version));
        current.is_none_or(|current| current.description().digest == build.digest)
    }

    /// All that this engine can play.
    pub fn versions(&self) -> Vec<RulesId> {
        let games = self.games.read();
        let versions = games.iter().flat_map(|(id, game)| {
            game.versions.keys().map(move |&version| RulesId { game: id.clone(), version })
        });
        versions.collect()
    }

    pub fn pins(&self) -> impl Iterator<Item = RulesId> {
        self.pins.clone().into_iter().map(|(game, version)| RulesId { game, version })
    }
}

fn missing(id: &str, version: u32) -> Refusal {
    Reason::RulesUnavailable
        .because(format!("this engine lacks version {version} of the rules of {id}"))
}

/// A build that keeps quiet about its versions above a pin.
struct UpTo {
    rules: Arc<dyn Rules>,
    description: Description,
}

impl UpTo {
    fn version(rules: &Arc<dyn Rules>, newest: u32) -> Arc<dyn Rules> {
        if rules.description().newest_version() == newest {
            return rules.clone();
        }
        let mut description = rules.description().clone();
        description.rules_versions.retain(|&version| version <= newest);
        Arc::new(Self { rules: rules.clone(), description })
    }
}

#[async_trait]
impl Rules for UpTo {
    fn description(&self) -> &Description {
        &self.description
    }

    async fn call(&self, call: Call) -> Result<Answer, RulesError> {
        self.rules.call(call).await
    }
}

/// A game's id from the way someone typed it.
pub fn game_id(typed: &str) -> String {
    typed.trim().to_lowercase().replace(['_', ' '], "-")
}
