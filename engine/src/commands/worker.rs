//! `parlor-engine worker`, which only the engine itself runs.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use parlor_plugins::worker;

#[derive(Args)]
pub struct Arguments {
    library: PathBuf,
    digest: String,
    memory: u64,
}

pub fn run(Arguments { library, digest, memory }: Arguments) -> Result<()> {
    Ok(worker::serve(&library, &digest, memory)?)
}
