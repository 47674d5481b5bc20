//! Where games come from: inside the binary, and the operator's folder.

use std::env::consts::DLL_EXTENSION;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::in_process::InProcess;
use super::{Library, Registry, Shelf, game_id};
use crate::error::suggest;

/// The name and bytes of each library that `build.rs` compiled.
const BUNDLED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// The library of a bundled game, or advice on which id was meant.
pub fn bundled(typed: &str) -> Result<&'static [u8], String> {
    let id = game_id(typed);
    let found = BUNDLED.iter().find(|(name, _)| *name == id).map(|(_, library)| *library);
    found.ok_or_else(|| suggest(&id, BUNDLED.iter().map(|(name, _)| *name)))
}

/// A bad file in the folder is logged and skipped, so that it cannot stop the other games.
pub fn load_games(shelf: &Shelf, folder: Option<&Path>) -> Result<Registry> {
    let registry = Registry::default();
    for (name, library) in BUNDLED {
        add(&registry, shelf, library).with_context(|| format!("cannot load the game {name}"))?;
    }
    let Some(folder) = folder else { return Ok(registry) };
    let unreadable = || format!("cannot read the plugins folder {}", folder.display());
    for entry in fs::read_dir(folder).with_context(unreadable)? {
        let path = entry.with_context(unreadable)?.path();
        if path.extension().is_some_and(|extension| extension == DLL_EXTENSION) {
            let added = fs::read(&path).map_err(Into::into);
            if let Err(error) = added.and_then(|library| add(&registry, shelf, &library)) {
                tracing::warn!(file = ?path, "skipped a plugin: {error:#}");
            }
        }
    }
    Ok(registry)
}

fn add(registry: &Registry, shelf: &Shelf, library: &[u8]) -> Result<()> {
    let copy = shelf.put(library).context("cannot copy it into the data folder")?;
    let library = Library::open(&copy.path, &copy.digest)?;
    let game = library.description();
    tracing::info!(game = %game.id, rules_version = game.newest_version(), "loaded a game");
    registry.add(Arc::new(InProcess(library)));
    Ok(())
}
