//! The settings about games from the plugins folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::layers::Layers;
use super::{Spec, values};
use crate::plugin::game_id;

const MIN_MEMORY: usize = 16 << 20;

pub const SPECS: &[Spec] = &[
    Spec {
        name: "plugins",
        value_name: "DIR",
        default: "",
        help: "A folder of games to add to the bundled ones, watched while the engine runs",
    },
    Spec {
        name: "trusted_plugins",
        value_name: "GAMES",
        default: "",
        help: "The ids or digests of plugins that run inside the engine instead of in workers",
    },
    Spec {
        name: "plugin_timeout",
        value_name: "DURATION",
        default: "2s",
        help: "How long a plugin in a worker may take over one call",
    },
    Spec {
        name: "plugin_memory",
        value_name: "SIZE",
        default: "256MiB",
        help: "How much memory a plugin may take in each worker",
    },
    Spec {
        name: "pinned_rules",
        value_name: "GAME=VERSION,...",
        default: "",
        help: "The version of a game's rules that new sessions get; by default the highest",
    },
];

#[derive(Clone, Debug)]
pub struct Plugins {
    pub folder: Option<PathBuf>,
    pub trusted: BTreeSet<String>,
    pub timeout: Duration,
    pub memory: u64,
    pub pins: BTreeMap<String, u32>,
}

pub fn read(layers: &Layers) -> Result<Plugins> {
    Ok(Plugins {
        folder: layers.optional("plugins", values::folder)?,
        trusted: layers.list("trusted_plugins", trusted)?.into_iter().collect(),
        timeout: layers.get("plugin_timeout", values::period)?,
        memory: layers.get("plugin_memory", memory)?,
        pins: pins(layers)?,
    })
}

fn memory(text: &str) -> Result<u64, &'static str> {
    match values::bytes(text)? {
        bytes @ MIN_MEMORY.. => Ok(bytes as u64),
        _ => Err("it must be 16MiB at least"),
    }
}

fn trusted(word: &str) -> Result<String, &'static str> {
    id(word).ok_or("expected games' ids or libraries' digests, such as go,hex; not file names")
}

fn pins(layers: &Layers) -> Result<BTreeMap<String, u32>> {
    let mut pins = BTreeMap::new();
    for (game, version) in layers.list("pinned_rules", pin)? {
        if pins.insert(game.clone(), version).is_some_and(|twin| twin != version) {
            return Err(layers.bad("pinned_rules", format!("{game} is pinned to two versions")));
        }
    }
    Ok(pins)
}

fn pin(word: &str) -> Result<(String, u32), &'static str> {
    let pin =
        word.split_once('=').and_then(|(game, version)| id(game).zip(values::count(version).ok()));
    pin.ok_or("expected GAME=VERSION with commas between, such as go=1,hex=3")
}

fn id(typed: &str) -> Option<String> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    Some(game_id(typed)).filter(|id| !id.is_empty() && id.chars().all(is_plain))
}
