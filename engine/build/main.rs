//! Makes the parts of the engine that are generated or embedded.

mod games;
mod protocol;
mod scaffold;

use std::env;
use std::error::Error;
use std::path::PathBuf;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    for input in ["games", "engine/templates", "proto/parlor", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    protocol::generate(&root.join("proto"), &out)?;
    scaffold::embed(&root, &out)?;
    games::bundle(&root, &out)
}
