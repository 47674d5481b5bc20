//! Compiles the test games in the `games` folder next to this file.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

pub const TALLY: &str = "tally";

/// Builds `tally.c`, whose first comment lists the flags.
pub fn tally(flags: &[&str]) -> Vec<u8> {
    c_library("engine/tests/plugins/games/tally.c", flags)
}

/// Builds `needy.c`, whose first comment lists the flags.
pub fn needy(flags: &[&str]) -> Vec<u8> {
    c_library("engine/tests/plugins/games/needy.c", flags)
}

pub fn c_library(source: &str, flags: &[&str]) -> Vec<u8> {
    built(|library| {
        run(Command::new("cc")
            .args(["-shared", "-fPIC", "-Igames/abi/include", source])
            .args(flags)
            .arg("-o")
            .arg(library));
    })
}

/// Builds `panicking.rs`.
pub fn panicking() -> Vec<u8> {
    built(|library| {
        let folder = library.parent().unwrap();
        let rustc = |arguments: &str| {
            let mut command = Command::new("rustc");
            command.args(["--edition=2024", "-Cstrip=symbols", "-L"]).arg(folder);
            command.args(arguments.split(' '));
            command
        };
        let abi = "games/abi/src/lib.rs --crate-type=lib --crate-name=parlor_abi --out-dir";
        let sdk =
            "games/sdk/src/lib.rs --crate-type=lib --crate-name=parlor_sdk --extern=parlor_abi";
        let game =
            "engine/tests/plugins/games/panicking.rs --crate-type=cdylib --extern=parlor_sdk";
        run(rustc(abi).arg(folder));
        run(rustc(sdk).arg("--out-dir").arg(folder));
        run(rustc(game).arg("-o").arg(library));
    })
}

/// Returns a library with the same code but another digest.
pub fn rebuilt(library: &[u8]) -> Vec<u8> {
    [library, b"\0"].concat()
}

pub fn digest(library: &[u8]) -> String {
    use sha2::{Digest, Sha256};
    data_encoding::HEXLOWER.encode(&Sha256::digest(library))
}

fn built(build: impl FnOnce(&Path)) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let library = folder.path().join("game.so");
    build(&library);
    fs::read(library).unwrap()
}

fn run(command: &mut Command) {
    let output = command.current_dir(ROOT).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
