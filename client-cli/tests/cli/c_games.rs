//! Engines that also have a game written in C.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::world::World;

const PARTY: &str = "engine/tests/service/party.c";

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn compile(source: &str, flags: &[&str], output: &Path) {
    let mut compiler = Command::new("cc");
    compiler.arg("-I").arg(in_repository("games/abi/include")).args(flags);
    assert!(compiler.arg(in_repository(source)).arg("-o").arg(output).status().unwrap().success());
}

pub fn world_with(source: &str) -> World {
    world_with_flags(source, &[])
}

/// Has "party", a game of secret roles whose options turn on free text, phases and optional moves.
pub fn party() -> World {
    world_with(PARTY)
}

/// Has "penalty", which is that game without secrets, and is won by the lowest score.
pub fn penalty() -> World {
    world_with_flags(PARTY, &["-DPENALTY"])
}

fn world_with_flags(source: &str, flags: &[&str]) -> World {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("plugins")).unwrap();
    let flags = [&["-shared", "-fPIC"], flags].concat();
    compile(source, &flags, &folder.path().join("plugins/game.so"));
    World::with(folder, "--plugins plugins")
}
