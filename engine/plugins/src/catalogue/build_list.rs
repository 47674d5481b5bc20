//! The list of accepted builds. It is saved in the library cache, so that it survives a restart.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context, Result};
use parlor_core::registry::{Build, RulesId};
use parlor_core::rules::{Description, Rules};
use serde::{Deserialize, Serialize};

use crate::LibraryCache;

/// The builds, in the order in which they were accepted.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct BuildList {
    #[serde(rename = "builds")]
    pub builds: Vec<BuildEntry>,
}

/// One build of a game: a library or script with a particular digest.
#[derive(Serialize, Deserialize)]
pub(crate) struct BuildEntry {
    #[serde(rename = "digest")]
    pub digest: String,
    #[serde(rename = "game")]
    pub game: String,
    #[serde(rename = "rules_versions")]
    pub rules_versions: Vec<u32>,
    /// The files in the plugins folder of which this is the last good build.
    #[serde(rename = "files")]
    pub files: BTreeSet<String>,
    /// Whether its file is gone, but the build that would take over cannot replay its sessions.
    #[serde(rename = "is_irreplaceable", default)]
    pub is_irreplaceable: bool,
    /// The name of its file, if it is a script.
    #[serde(rename = "script", default, skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    /// The sessions that it plays whichever build has their version. Only development adds any.
    #[serde(rename = "sessions", default, skip_serializing_if = "BTreeSet::is_empty")]
    pub sessions: BTreeSet<String>,
    #[serde(skip)]
    pub is_bundled: bool,
    /// `None` until it is loaded.
    #[serde(skip)]
    pub rules: Option<Arc<dyn Rules>>,
    /// Whether the last garbage collection found it unused.
    #[serde(skip)]
    pub was_unused: bool,
}

impl BuildEntry {
    /// Whether the build is bundled or in the folder, and not only kept for old sessions.
    pub(crate) fn is_present(&self) -> bool {
        self.is_bundled || !self.files.is_empty()
    }

    pub(crate) fn plays_a_version_of(&self, game: &Description) -> bool {
        self.game == game.id
            && self.rules_versions.iter().any(|it| game.rules_versions.contains(it))
    }

    pub(crate) fn versions(&self) -> impl Iterator<Item = RulesId> {
        self.rules_versions.iter().map(|&version| RulesId { game: self.game.clone(), version })
    }
}

impl BuildList {
    pub(crate) fn read(cache: &LibraryCache) -> Result<Self> {
        let path = cache.index_path();
        let unreadable =
            || format!("cannot read {}; removing it forgets the replaced builds", path.display());
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            bytes => {
                serde_json::from_slice(&bytes.with_context(unreadable)?).with_context(unreadable)
            }
        }
    }

    pub(crate) fn find(&mut self, digest: &str) -> Option<&mut BuildEntry> {
        self.builds.iter_mut().find(|entry| entry.digest == digest)
    }

    /// Adds a build to the end of the list. One that is already present keeps its position.
    pub(crate) fn accept(&mut self, rules: Arc<dyn Rules>) -> &mut BuildEntry {
        let game = rules.description();
        let is_replaced =
            |entry: &mut BuildEntry| entry.digest == game.digest && !entry.is_present();
        let sessions = self.builds.extract_if(.., is_replaced).flat_map(|it| it.sessions).collect();
        let index = self.builds.iter().position(|entry| entry.digest == game.digest);
        let index = index.unwrap_or_else(|| {
            self.builds.push(BuildEntry {
                digest: game.digest.clone(),
                game: game.id.clone(),
                rules_versions: game.rules_versions.clone(),
                files: BTreeSet::new(),
                is_irreplaceable: false,
                script: None,
                sessions,
                is_bundled: false,
                rules: None,
                was_unused: false,
            });
            self.builds.len() - 1
        });
        let entry = &mut self.builds[index];
        entry.rules = Some(rules);
        entry
    }

    /// Records that `file` now holds the build with this digest, and no other build.
    pub(crate) fn assign(&mut self, file: &str, digest: &str) {
        for entry in &mut self.builds {
            match entry.digest == digest {
                true => entry.files.insert(file.into()),
                false => entry.files.remove(file),
            };
        }
    }

    /// The indexes of the builds, from the lowest priority to the highest: replaced or removed
    /// ones, bundled ones, those in the folder, and irreplaceable ones. When several builds have
    /// the same rules version, the one with the highest priority plays it.
    pub(crate) fn by_priority(&self) -> Vec<usize> {
        let mut indexes: Vec<usize> = (0..self.builds.len()).collect();
        indexes.sort_by_key(|&index| {
            let entry = &self.builds[index];
            (entry.is_irreplaceable, !entry.files.is_empty(), entry.is_present())
        });
        indexes
    }

    /// The builds that are loaded, from the lowest priority to the highest.
    pub(crate) fn loaded(&self) -> impl Iterator<Item = Build> {
        self.by_priority().into_iter().filter_map(|index| {
            let entry = &self.builds[index];
            let (is_present, sessions) = (entry.is_present(), entry.sessions.clone());
            Some(Build { rules: entry.rules.clone()?, is_present, sessions })
        })
    }
}
