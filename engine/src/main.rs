//! The `parlor-engine` command.

mod tools;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    /// Write, check and measure a game
    #[command(subcommand)]
    Plugin(tools::plugin::Command),
}

fn main() -> ExitCode {
    let arguments = CommandLine::parse();
    let outcome = match arguments.command.unwrap_or(Command::Serve(arguments.serve)) {
        Command::Serve(arguments) => tools::serve::run(arguments),
        Command::Keys(arguments) => tools::keys::run(arguments),
        Command::Plugin(command) => tools::plugin::run(command),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
