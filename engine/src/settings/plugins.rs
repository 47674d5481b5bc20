//! The settings about games from the plugins folder.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::thread::available_parallelism;

use anyhow::Result;
use parlor_core::registry::game_id;
use parlor_plugins::Config;
use parlor_store::Location;

use super::layers::Layers;
use super::{Spec, values};
use crate::bundled::{BUNDLED, INTERPRETER};

const MIN_MEMORY: usize = 16 << 20;
const MIN_TOTAL_MEMORY: u64 = 32 << 20;
const MIN_DEFAULT_TOTAL_MEMORY: u64 = 384 << 20;
/// A larger machine runs more searches at once, each in a worker.
const DEFAULT_TOTAL_MEMORY_PER_CORE: u64 = 48 << 20;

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
        name: "plugin_total_memory",
        value_name: "SIZE",
        default: "",
        help: "How much memory all workers may take together; by default 384MiB or more",
    },
    Spec {
        name: "pinned_rules",
        value_name: "GAME=VERSION,...",
        default: "",
        help: "The version of a game's rules that new sessions get; by default the highest",
    },
    Spec {
        name: "dev",
        value_name: "BOOL",
        default: "false",
        help: "For writing games: reload changed rules, and show plugins' output and faults",
    },
];

pub fn read(layers: &Layers, store: &Location) -> Result<Config> {
    let memory = layers.get("plugin_memory", memory)?;
    let total_memory = layers.optional("plugin_total_memory", total_memory)?;
    Ok(Config {
        bundled: BUNDLED,
        interpreter: INTERPRETER,
        cache_folder: store.libraries_folder(),
        idle_timeout: layers.get("idle_timeout", values::duration)?,
        folder: layers.optional("plugins", values::folder)?,
        trusted: layers.list("trusted_plugins", trusted)?.into_iter().collect(),
        timeout: layers.get("plugin_timeout", values::period)?,
        memory,
        total_memory: total_memory.unwrap_or_else(|| default_total_memory(memory)),
        pins: pins(layers)?,
        dev: layers.get("dev", values::switch)?,
    })
}

fn memory(text: &str) -> Result<u64, &'static str> {
    match values::bytes(text)? {
        bytes @ MIN_MEMORY.. => Ok(bytes as u64),
        _ => Err("it must be 16MiB at least"),
    }
}

/// One worker may take two thirds of the total, so this leaves it all of `plugin_memory`.
fn default_total_memory(plugin_memory: u64) -> u64 {
    let cores = available_parallelism().map_or(1, NonZero::get) as u64;
    (plugin_memory * 3 / 2).max(cores * DEFAULT_TOTAL_MEMORY_PER_CORE).max(MIN_DEFAULT_TOTAL_MEMORY)
}

fn total_memory(text: &str) -> Result<u64, &'static str> {
    match values::disk_bytes(text)? {
        bytes @ MIN_TOTAL_MEMORY.. => Ok(bytes),
        _ => Err("it must be 32MiB at least"),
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
