//! The engine's settings. `docs/settings.md` describes each one.

mod layers;
mod values;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

pub use layers::Sources;
pub(crate) use values::expand_home;

use crate::logging::LogFilter;
use crate::store::Location;
use layers::Layers;

/// One setting: a key in the file, a `PARLOR_` variable and a flag.
pub struct Spec {
    pub name: &'static str,
    pub value_name: &'static str,
    pub default: &'static str,
    pub help: &'static str,
}

pub const SPECS: &[Spec] = &[
    Spec {
        name: "listen",
        value_name: "ADDR",
        default: "127.0.0.1:50051",
        help: "The address to serve gRPC on; port 0 picks a free one",
    },
    Spec {
        name: "store",
        value_name: "STORE",
        default: "",
        help: "sqlite:PATH or memory; by default a file in the user's data folder",
    },
    Spec {
        name: "plugins",
        value_name: "DIR",
        default: "",
        help: "A folder of games to add to the bundled ones",
    },
    Spec {
        name: "log",
        value_name: "FILTER",
        default: "info",
        help: "What to log: error, warn, info, debug, or a list such as warn,parlor_engine=debug",
    },
    Spec {
        name: "drain_timeout",
        value_name: "DURATION",
        default: "10s",
        help: "How long calls may take to finish after SIGTERM",
    },
    Spec {
        name: "idle_timeout",
        value_name: "DURATION",
        default: "5m",
        help: "How long an unused, unwatched session stays in memory",
    },
];

#[derive(Clone, Debug)]
pub struct Settings {
    pub listen: SocketAddr,
    pub store: Location,
    pub plugins: Option<PathBuf>,
    pub log: LogFilter,
    pub drain_timeout: Duration,
    pub idle_timeout: Duration,
}

impl Settings {
    /// A bad or unknown setting is refused with its name and where it came from.
    pub fn load(sources: &Sources) -> Result<Self> {
        let layers = Layers::merge(sources)?;
        Ok(Self {
            listen: layers.get("listen", values::address)?,
            store: layers.optional("store", str::parse)?.map_or_else(default_store, Ok)?,
            plugins: layers.optional("plugins", values::folder)?,
            log: layers.get("log", str::parse)?,
            drain_timeout: layers.get("drain_timeout", values::duration)?,
            idle_timeout: layers.get("idle_timeout", values::duration)?,
        })
    }
}

fn default_store() -> Result<Location> {
    let folder = dirs::data_dir().context("this user has no home folder, so set store")?;
    Ok(Location::Sqlite(folder.join("parlor").join("parlor.db")))
}
