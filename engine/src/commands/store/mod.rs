//! `parlor-engine store`: checks, copies, backs up and upgrades stores, and deletes sessions from them.

mod check;
mod remove;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{Args, Subcommand};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use parlor_store::{Location, maintenance, transfer};
use rustix::process::Signal;
use tokio::signal::unix::{SignalKind, signal};

const SESSIONS_DONE: &str = "{human_pos}/{human_len} sessions";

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
    /// Read a whole store, and name each damaged session. Exits with 1 if there is any damage
    Check(StoreArgument),
    /// Take damaged sessions out of service, and keep their rows in the table set_aside
    SetAside(remove::SetAside),
    /// Delete the sessions that meet all the conditions given
    Delete(remove::Delete),
    /// Finish the upgrade of a PostgreSQL store, which shuts out the replicas of release 1 for good
    Upgrade(StoreArgument),
}

#[derive(Args)]
pub struct StoreArgument {
    /// sqlite:PATH or postgres://USER@HOST/DATABASE
    store: String,
    /// A file that holds the PostgreSQL password
    #[arg(long, value_name = "FILE", env = "PARLOR_STORE_PASSWORD_FILE")]
    store_password_file: Option<PathBuf>,
}

impl StoreArgument {
    fn location(self) -> Result<Location> {
        with_password(location("STORE", &self.store)?, self.store_password_file)
    }
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Copy { from, to, store_password_file } => {
            let from = location("FROM", &from)?;
            let to = with_password(location("TO", &to)?, store_password_file)?;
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
        Command::Check(store) => block_on(check::run(&store.location()?))?,
        Command::SetAside(arguments) => block_on(remove::set_aside(arguments))?,
        Command::Delete(arguments) => block_on(remove::delete(arguments))?,
        Command::Upgrade(store) => block_on(upgrade(&store.location()?))?,
    }
    Ok(())
}

async fn upgrade(store: &Location) -> Result<()> {
    match maintenance::finish_upgrade(store).await? {
        true => println!("Upgraded {store}. Release 1 can no longer use it."),
        false => println!("{store} needs no upgrade."),
    }
    Ok(())
}

fn block_on(command: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::runtime::Runtime::new()?.block_on(async {
        // Without a handler, reaching the file size limit would kill the command.
        let _file_too_large = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?;
        command.await
    })
}

fn with_password(store: Location, file: Option<PathBuf>) -> Result<Location> {
    let Some(file) = file else { return Ok(store) };
    store.with_password_file(file).map_err(|why| anyhow!("bad password file: {why}"))
}

fn sessions(count: u64) -> String {
    format!("{} session{}", HumanCount(count), if count == 1 { "" } else { "s" })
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
    work(&show_on(&progress_bar(amount)?))
}

/// It is cleared when it is dropped.
fn progress_bar(amount: &str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {amount}, {{eta}} left"))?;
    Ok(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
}

fn show_on(bar: &ProgressBar) -> impl Fn(u64, u64) + Sync {
    move |done, total| {
        if bar.length() != Some(total) {
            bar.set_length(total);
        }
        bar.set_position(done);
    }
}
