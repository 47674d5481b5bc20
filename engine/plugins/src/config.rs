//! The settings of this crate. The manual describes each under the name of its setting.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Config {
    /// The name and bytes of each library that is embedded in the binary.
    pub bundled: &'static [(&'static str, &'static [u8])],
    /// The library that runs scripts.
    pub interpreter: &'static [u8],
    /// The folder of plugins to watch.
    pub folder: Option<PathBuf>,
    /// Where copies of the loaded libraries are kept. `None` means a temporary folder.
    pub cache_folder: Option<PathBuf>,
    /// The ids and digests of the plugins that run in the engine's own process.
    pub trusted: BTreeSet<String>,
    /// The version of each game's rules that new sessions get, where that is not the highest.
    pub pins: BTreeMap<String, u32>,
    /// How long a call to a worker may take.
    pub timeout: Duration,
    /// How many bytes a library may take in each worker.
    pub memory: u64,
    /// How many bytes all workers may hold together.
    pub total_memory: u64,
    /// How long a worker is kept without a call.
    pub idle_timeout: Duration,
    /// Whether a game's rules may change without a new version, and its output and faults are shown.
    pub dev: bool,
}
