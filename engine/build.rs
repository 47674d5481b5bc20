//! Compiles the bundled games as shared libraries, and embeds them in the engine.
//!
//! Cargo cannot depend on a `cdylib`, so this runs a second Cargo. In return one
//! `cargo install` gives a whole product, whose games load like anyone else's.
//!
//! It also embeds the sources that `plugin new` hands out.

use std::collections::BTreeSet;
use std::env;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The folders under `games/` that hold no game to bundle.
const NOT_GAMES: [&str; 3] = ["abi", "examples", "sdk"];

/// What a new game's folder is made from.
const SCAFFOLD: [&str; 6] = [
    "engine/templates",
    "games/abi/Cargo.toml",
    "games/abi/include",
    "games/abi/src",
    "games/sdk/Cargo.toml",
    "games/sdk/src",
];

/// Leaves out what editors and file managers drop into folders.
const SOURCE_EXTENSIONS: [&str; 6] = ["h", "in", "md", "rs", "toml", "txt"];

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    for input in ["games", "engine/templates", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Clippy runs nothing, and has an output folder of its own.
    let is_lint = env::var_os("CLIPPY_ARGS").is_some();
    let games = if is_lint { Vec::new() } else { game_folders(&root.join("games"))? };
    let built = if is_lint { PathBuf::new() } else { compile(&root, &games, &out)? };

    let suffix = if env::var("CARGO_CFG_TARGET_VENDOR")? == "apple" { "dylib" } else { "so" };
    let entries = games.iter().map(|game| {
        let library = built.join(format!("libparlor_{}.{suffix}", game.replace('-', "_")));
        format!("({game:?}, include_bytes!({library:?})),\n")
    });
    fs::write(out.join("bundled.rs"), format!("&[{}]", entries.collect::<String>()))?;

    let mut sources = String::new();
    SCAFFOLD.iter().try_for_each(|path| list_sources(&root, Path::new(path), &mut sources))?;
    fs::write(out.join("scaffold.rs"), format!("&[{sources}]"))?;
    Ok(())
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

fn game_folders(games: &Path) -> Result<Vec<String>> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(games)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().join("Cargo.toml").exists() && !NOT_GAMES.contains(&name.as_str()) {
            folders.push(name);
        }
    }
    folders.sort();
    Ok(folders)
}

/// Returns the folder that holds the libraries.
fn compile(root: &Path, games: &[String], out: &Path) -> Result<PathBuf> {
    let target = env::var("TARGET")?;
    // Sharing the outer build's folder would deadlock on its lock.
    let target_dir = out.join("target");
    let mut cargo = Command::new(env::var("CARGO")?);
    if env::var("PROFILE")? == "debug" {
        cargo.env("CARGO_PROFILE_BUNDLED_INCREMENTAL", "true");
        cargo.env("CARGO_PROFILE_BUNDLED_CODEGEN_UNITS", "16");
    }
    if env::var_os("CARGO_CFG_FUZZING").is_some() {
        // A library with a fuzzer's probes in it cannot be loaded.
        cargo.env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTFLAGS");
    }
    let status = cargo
        .current_dir(root)
        .args(["build", "--locked", "--lib", "--profile", "bundled", "--target", &target])
        .args(games.iter().map(|game| format!("--package=parlor-{game}")))
        .arg("--target-dir")
        .arg(&target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .status()?;
    if !status.success() {
        return Err("the bundled games did not compile".into());
    }
    Ok(target_dir.join(target).join("bundled"))
}
