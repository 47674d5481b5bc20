//! Embeds the sources that `plugin new` hands out.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::Result;

/// What a new game's folder is made from.
const SCAFFOLD: [&str; 7] = [
    "engine/templates",
    "games/abi/Cargo.toml",
    "games/abi/include",
    "games/abi/src",
    "games/javascript/parlor.d.ts",
    "games/sdk/Cargo.toml",
    "games/sdk/src",
];

/// Leaves out what editors and file managers drop into folders.
const SOURCE_EXTENSIONS: [&str; 7] = ["h", "in", "md", "rs", "toml", "ts", "txt"];

pub fn embed(root: &Path, out: &Path) -> Result<()> {
    let mut sources = String::new();
    for path in SCAFFOLD {
        println!("cargo::rerun-if-changed={}", root.join(path).display());
        list_sources(root, Path::new(path), &mut sources)?;
    }
    Ok(fs::write(out.join("scaffold.rs"), format!("&[{sources}]"))?)
}

/// Appends an entry for each file at or under `path`, which is relative to `root`.
fn list_sources(root: &Path, path: &Path, entries: &mut String) -> Result<()> {
    let full = root.join(path);
    if full.is_dir() {
        let names = fs::read_dir(&full)?.map(|entry| Ok(entry?.file_name()));
        for name in names.collect::<Result<BTreeSet<_>>>()? {
            list_sources(root, &path.join(name), entries)?;
        }
    } else if SOURCE_EXTENSIONS.iter().any(|known| path.extension() == Some(known.as_ref())) {
        *entries += &format!("({path:?}, include_str!({full:?})),\n");
    }
    Ok(())
}
