//! The full screen, in an emulated terminal.
//!
//! `UPDATE_SNAPSHOTS=1` rewrites the snapshots here and the pictures in `docs/pictures`.

mod club;
mod company;
mod games;
mod looks;
mod photo;
mod pictures;
mod richer_scenes;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::world::World;

/// White has 3-1 to play from the start.
const OPENING: &str = "--position=XGID=-b----E-C---eE---c-e----B-:0:0:-1:31:0:0:0:0:10";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn is_updating() -> bool {
    std::env::var_os("UPDATE_SNAPSHOTS").is_some()
}

fn compile(source: &str, flags: &[&str], output: &Path) {
    let mut compiler = Command::new("cc");
    compiler.arg("-I").arg(in_repository("games/abi/include")).args(flags);
    assert!(compiler.arg(in_repository(source)).arg("-o").arg(output).status().unwrap().success());
}

/// An engine that also has a game written in C.
fn world_with(source: &str) -> World {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("plugins")).unwrap();
    compile(source, &["-shared", "-fPIC"], &folder.path().join("plugins/game.so"));
    World::with(folder, "--plugins plugins")
}
