//! `parlor-engine worker`, which only the engine itself runs.

use std::ffi::OsString;

use anyhow::Result;
use clap::Args;
use parlor_plugins::worker::{self, LoadSpec};

/// The arguments of any process that loads a game in the sandbox.
#[derive(Args)]
pub struct Arguments {
    spec: Vec<OsString>,
}

impl Arguments {
    pub fn spec(&self) -> Result<LoadSpec> {
        Ok(LoadSpec::from_arguments(&self.spec)?)
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    Ok(worker::serve(&arguments.spec()?)?)
}
