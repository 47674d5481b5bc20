//! `parlor` plays any game that a Parlor engine offers, from a terminal or a script.
//!
//! - `args` is the command line, and `commands` carries each command out.
//! - `remote` talks to the engine: addresses, invites, retries and watches that resume.
//! - `home` keeps each session's tokens in a private file.
//! - `play` follows a session for the seats at this keyboard, and holds the line mode.
//! - `screen` is the full-screen mode, and `scene` draws its boards.
//! - `dice` checks an ended session's draws, and `bench` loads an engine.
//! - `local_engine` runs the `parlor-engine` that is installed beside this program.
//! - `output` is the only other way to stdout and stderr.

mod args;
mod bench;
mod commands;
mod dice;
mod failure;
mod home;
mod local_engine;
mod output;
mod play;
mod remote;
mod scene;
mod screen;

use std::process::ExitCode;

use clap::Parser;

use crate::args::Args;
use crate::commands::Context;
use crate::failure::Failure;
use crate::output::Output;

/// For `bench`, which must take less time over a move than the engine does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Args { global, command } = match Args::try_parse() {
        Ok(args) => args,
        Err(error) => return refuse_command_line(&error),
    };
    let output = Output::new(global.json);
    let context = Context::new(global, output.clone());
    match commands::run(&context, command).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => output.fail(&failure),
    }
}

fn refuse_command_line(error: &clap::Error) -> ExitCode {
    let json = std::env::args_os().any(|word| word == "--json");
    if !(json && error.use_stderr()) {
        error.exit();
    }
    let message = error.to_string();
    Output::new(true).fail(&Failure::usage(message.trim_start_matches("error: ").trim_end()))
}
