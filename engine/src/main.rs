//! The `parlor-engine` command.

mod tools;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A move makes many small allocations, which cost half as much here as in glibc.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Referees turn-based games over gRPC.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: tools::serve::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Run the engine (the default)
    Serve(tools::serve::Arguments),
    /// Make, list and revoke API keys
    Keys(tools::keys::Arguments),
    /// Copy or back up a store
    #[command(subcommand)]
    Store(tools::store::Command),
    /// Write, check and measure a game
    #[command(subcommand)]
    Plugin(tools::plugin::Command),
    /// Replay an exported session, and check its dice, moves and results
    Verify(tools::verify::Arguments),
    #[command(name = parlor_engine::plugin::worker::SUBCOMMAND, hide = true)]
    Worker(tools::worker::Arguments),
}

fn main() -> ExitCode {
    let arguments = CommandLine::parse();
    run(arguments.command.unwrap_or(Command::Serve(arguments.serve))).unwrap_or_else(|error| {
        // As in `parlor-engine plugin bench GAME | head`.
        if error.downcast_ref().is_none_or(|it: &io::Error| it.kind() != io::ErrorKind::BrokenPipe)
        {
            eprintln!("error: {error:#}");
        }
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Serve(arguments) => tools::serve::run(arguments)?,
        Command::Keys(arguments) => tools::keys::run(arguments)?,
        Command::Store(command) => tools::store::run(command)?,
        Command::Plugin(command) => tools::plugin::run(command)?,
        Command::Verify(arguments) => return tools::verify::run(arguments),
        Command::Worker(arguments) => tools::worker::run(arguments)?,
    }
    Ok(ExitCode::SUCCESS)
}
