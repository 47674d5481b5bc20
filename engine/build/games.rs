//! Compiles the bundled games and the interpreter as shared libraries, and embeds them in the engine.
//!
//! Cargo cannot depend on a `cdylib`, so this runs a second Cargo. In return one
//! `cargo install` gives a whole product, whose games load like anyone else's.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;

/// The folders under `games/` that hold no library to embed.
const NOT_EMBEDDED: [&str; 3] = ["abi", "examples", "sdk"];

/// The folder of the library that runs scripts. It is compiled like a game, but is not one.
const INTERPRETER: &str = "javascript";

pub fn bundle(root: &Path, out: &Path) -> Result<()> {
    // Clippy runs nothing, and has an output folder of its own.
    let is_lint = env::var_os("CLIPPY_ARGS").is_some();
    let games = if is_lint { Vec::new() } else { game_folders(&root.join("games"))? };
    for input in games.iter().flat_map(|game| [format!("{game}/Cargo.toml"), format!("{game}/src")])
    {
        println!("cargo::rerun-if-changed={}", root.join("games").join(input).display());
    }
    let built = if is_lint { PathBuf::new() } else { compile(root, &games, out)? };

    let suffix = if env::var("CARGO_CFG_TARGET_VENDOR")? == "apple" { "dylib" } else { "so" };
    let (mut entries, mut interpreter) = (String::new(), String::from("&[]"));
    for game in &games {
        let library = built.join(format!("libparlor_{}.{suffix}", game.replace('-', "_")));
        let bytes = format!("include_bytes!({library:?})");
        match game.as_str() {
            INTERPRETER => interpreter = bytes,
            _ => entries += &format!("({game:?}, {bytes}),\n"),
        }
    }
    fs::write(out.join("interpreter.rs"), interpreter)?;
    Ok(fs::write(out.join("bundled.rs"), format!("&[{entries}]"))?)
}

fn game_folders(games: &Path) -> Result<Vec<String>> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(games)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().join("Cargo.toml").exists() && !NOT_EMBEDDED.contains(&name.as_str()) {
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
