//! Builds a program of another package, so that a test never runs an old or missing one.
//!
//! Cargo builds only a test's own package before it runs the test. The engine's tests include this
//! file too, since they run the client.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

/// Cargo sets these for the test that it runs. Some build scripts watch them, so passing them on
/// would make Cargo rebuild those crates.
const PACKAGE_VARIABLES: [&str; 3] = ["CARGO_MANIFEST_", "CARGO_PKG_", "OUT_DIR"];

/// Returns the path of the workspace's program `name`, up to date and in the same folder as
/// `own_program`. Cargo is asked only once in each test process.
pub fn build_beside(own_program: &str, name: &'static str) -> PathBuf {
    static BUILDS: Mutex<BTreeMap<&str, Result<(), String>>> = Mutex::new(BTreeMap::new());
    let folder = Path::new(own_program).parent().unwrap();
    let built = BUILDS.lock().unwrap().entry(name).or_insert_with(|| build(folder, name)).clone();
    built.unwrap_or_else(|why| panic!("cannot build {name}: {why}"));
    folder.join(name)
}

fn build(folder: &Path, name: &str) -> Result<(), String> {
    let profile = match folder.file_name().unwrap().to_str().unwrap() {
        "debug" => "test",
        profile => profile,
    };
    let mut cargo = Command::new(env!("CARGO"));
    // With `--workspace` and `--examples`, Cargo picks the features that `cargo test --workspace`
    // does, dev-dependencies included. After that command it therefore has nothing to build, and
    // does not replace a program that other tests are running.
    cargo.args(["build", "--locked", "--workspace", "--examples", "--bin", name]);
    cargo.args(["--profile", profile, "--target-dir"]).arg(folder.parent().unwrap());
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    for (variable, _) in env::vars_os() {
        if PACKAGE_VARIABLES.iter().any(|start| variable.to_string_lossy().starts_with(start)) {
            cargo.env_remove(variable);
        }
    }
    let output = cargo.output().map_err(|error| error.to_string())?;
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}
