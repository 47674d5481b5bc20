//! `parlor-engine store`: copies and backs up stores.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::Subcommand;
use indicatif::{ProgressBar, ProgressStyle};
use parlor_store::{Location, transfer};

// Locations are not parsed by clap, whose error would print a bad one with its password.
#[derive(Subcommand)]
pub enum Command {
    /// Copy a stopped engine's SQLite store into an empty store, such as PostgreSQL
    Copy {
        /// sqlite:PATH
        from: String,
        /// postgres://USER@HOST/DATABASE or sqlite:PATH
        to: String,
        /// A file that holds the PostgreSQL password
        #[arg(long, value_name = "FILE", env = "PARLOR_STORE_PASSWORD_FILE")]
        store_password_file: Option<PathBuf>,
    },
    /// Copy a SQLite store and its libraries, even while an engine is using it
    Backup {
        /// sqlite:PATH
        from: String,
        /// The file to create
        to: String,
    },
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Copy { from, to, store_password_file } => {
            let (from, mut to) = (location("FROM", &from)?, location("TO", &to)?);
            if let Some(file) = store_password_file {
                to = to
                    .with_password_file(file)
                    .map_err(|why| anyhow!("bad password file: {why}"))?;
            }
            let runtime = tokio::runtime::Runtime::new()?;
            with_progress("{percent}%", |progress| {
                runtime.block_on(transfer::copy(&from, &to, progress))
            })?;
            println!("Copied {from} to {to}");
            if let (Location::Sqlite(_), Location::Postgres(_)) = (from, to) {
                println!(
                    "Libraries are not copied: give each replica the plugins that sessions use."
                );
            }
        }
        Command::Backup { from, to } => {
            let from = location("FROM", &from)?;
            let Location::Sqlite(to) = location("TO", &to)? else {
                return Err(anyhow!("bad TO: it must be a file"));
            };
            with_progress("{bytes}/{total_bytes}", |progress| {
                transfer::back_up(&from, &to, progress)
            })?;
            println!("Backed up {from} to {}", to.display());
        }
    }
    Ok(())
}

/// Parses a store's location. A plain path means a SQLite file.
fn location(argument: &str, text: &str) -> Result<Location> {
    match text.trim().parse() {
        Err(_) if !text.contains([':', '=']) || Path::new(text).is_absolute() => {
            Ok(Location::Sqlite(text.into()))
        }
        parsed => parsed.map_err(|why| anyhow!("bad {argument}: {why}")),
    }
}

fn with_progress(amount: &str, work: impl FnOnce(transfer::Progress) -> Result<()>) -> Result<()> {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {amount}, {{eta}} left"))?;
    let bar = ProgressBar::no_length().with_style(style);
    let outcome = work(&|done, total| {
        if bar.length() != Some(total) {
            bar.set_length(total);
        }
        bar.set_position(done);
    });
    bar.finish_and_clear();
    outcome
}
