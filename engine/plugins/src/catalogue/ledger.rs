//! The builds that have been accepted, kept on the shelf so that a restart knows them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context, Result};
use parlor_core::registry::{Build, RulesId};
use parlor_core::rules::{Description, Rules};
use serde::{Deserialize, Serialize};

use crate::Shelf;

/// In the order of their acceptance.
#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    #[serde(rename = "builds")]
    pub builds: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    #[serde(rename = "digest")]
    pub digest: String,
    #[serde(rename = "game")]
    pub game: String,
    #[serde(rename = "rules_versions")]
    pub rules_versions: Vec<u32>,
    /// The files in the plugins folder of which this is the last good build.
    #[serde(rename = "files")]
    pub files: BTreeSet<String>,
    /// Whether its file is gone, but the build that would take over plays its sessions otherwise.
    #[serde(rename = "is_irreplaceable", default)]
    pub is_irreplaceable: bool,
    #[serde(skip)]
    pub is_bundled: bool,
    /// `None` until it is loaded.
    #[serde(skip)]
    pub rules: Option<Arc<dyn Rules>>,
    /// Whether the last collection found no use for it.
    #[serde(skip)]
    pub was_spare: bool,
}

impl Entry {
    /// Bundled or in the folder, as opposed to kept for old sessions.
    pub fn is_present(&self) -> bool {
        self.is_bundled || !self.files.is_empty()
    }

    pub fn plays_a_version_of(&self, game: &Description) -> bool {
        self.game == game.id
            && self.rules_versions.iter().any(|it| game.rules_versions.contains(it))
    }

    pub fn versions(&self) -> impl Iterator<Item = RulesId> {
        self.rules_versions.iter().map(|&version| RulesId { game: self.game.clone(), version })
    }
}

impl Ledger {
    pub fn read(shelf: &Shelf) -> Result<Self> {
        let path = shelf.index();
        let unreadable =
            || format!("cannot read {}; removing it forgets the replaced builds", path.display());
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            bytes => {
                serde_json::from_slice(&bytes.with_context(unreadable)?).with_context(unreadable)
            }
        }
    }

    pub fn find(&mut self, digest: &str) -> Option<&mut Entry> {
        self.builds.iter_mut().find(|entry| entry.digest == digest)
    }

    /// A build that was present keeps its place, and any other becomes the latest.
    pub fn accept(&mut self, rules: Arc<dyn Rules>) -> &mut Entry {
        let game = rules.description();
        self.builds.retain(|entry| entry.digest != game.digest || entry.is_present());
        let place = self.builds.iter().position(|entry| entry.digest == game.digest);
        let place = place.unwrap_or_else(|| {
            self.builds.push(Entry {
                digest: game.digest.clone(),
                game: game.id.clone(),
                rules_versions: game.rules_versions.clone(),
                files: BTreeSet::new(),
                is_irreplaceable: false,
                is_bundled: false,
                rules: None,
                was_spare: false,
            });
            self.builds.len() - 1
        });
        let entry = &mut self.builds[place];
        entry.rules = Some(rules);
        entry
    }

    /// Makes a build the one that a file stands for.
    pub fn assign(&mut self, file: &str, digest: &str) {
        for entry in &mut self.builds {
            match entry.digest == digest {
                true => entry.files.insert(file.into()),
                false => entry.files.remove(file),
            };
        }
    }

    /// The places of the builds, by rising claim to a version that they share: replaced or
    /// removed ones, then bundled ones, then those in the folder, then irreplaceable ones.
    pub fn ranking(&self) -> Vec<usize> {
        let mut places: Vec<usize> = (0..self.builds.len()).collect();
        places.sort_by_key(|&place| {
            let entry = &self.builds[place];
            (entry.is_irreplaceable, !entry.files.is_empty(), entry.is_present())
        });
        places
    }

    /// By rising rank.
    pub fn loaded(&self) -> impl Iterator<Item = Build> {
        self.ranking().into_iter().filter_map(|place| {
            let entry = &self.builds[place];
            Some(Build { rules: entry.rules.clone()?, is_present: entry.is_present() })
        })
    }
}
