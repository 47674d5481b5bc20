//! The `parlor-engine` command.

mod commands;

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
    serve: commands::serve::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Run the engine (the default)
    Serve(commands::serve::Arguments),
    /// Make, list and revoke API keys
    Keys(commands::keys::Arguments),
    /// Check, copy or back up a store, or delete sessions from it
    #[command(subcommand)]
    Store(commands::store::Command),
    /// Write, check and measure a game
    #[command(subcommand)]
    Plugin(commands::plugin::Command),
    /// Replay an exported session, and check its dice, moves and results
    Verify(commands::verify::Arguments),
    #[command(name = parlor_plugins::worker::SUBCOMMAND, hide = true)]
    Worker(commands::worker::Arguments),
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
        Command::Serve(arguments) => commands::serve::run(arguments)?,
        Command::Keys(arguments) => commands::keys::run(arguments)?,
        Command::Store(command) => commands::store::run(command)?,
        Command::Plugin(command) => commands::plugin::run(command)?,
        Command::Verify(arguments) => return commands::verify::run(arguments),
        Command::Worker(arguments) => commands::worker::run(arguments)?,
    }
    Ok(ExitCode::SUCCESS)
}
