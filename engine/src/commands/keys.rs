//! `parlor-engine keys`: creates, lists and revokes API keys.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use parlor_engine::KeyFile;
use parlor_engine::settings::{self, Sources};
use tempfile::NamedTempFile;

#[derive(Args)]
pub struct Arguments {
    /// The file of hashed keys; by default the setting api_keys
    #[arg(long, value_name = "FILE", global = true)]
    api_keys: Option<String>,
    /// A TOML file of settings
    #[arg(long, value_name = "FILE", env = "PARLOR_CONFIG", global = true)]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make a key, and print it this once
    Create {
        /// Whose key it is. The keys of one tenant see the same sessions
        tenant: String,
    },
    /// Show each key's id, tenant and age
    List,
    /// Remove a key, which also ends its open streams
    Revoke {
        /// The id that `list` shows, or the key itself
        id: String,
    },
}

pub fn run(arguments: Arguments) -> Result<()> {
    let flags = arguments.api_keys.map(|path| ("api_keys".into(), path)).into_iter().collect();
    let path = settings::api_keys(&Sources::of_this_process(arguments.config, flags))?
        .context("name the file of keys with --api-keys or PARLOR_API_KEYS")?;
    let mut output = io::stdout().lock();
    match arguments.command {
        Command::Create { tenant } => {
            let (key, record) = edit(&path, |file| file.create(&tenant))?;
            let (id, tenant) = (record.id, record.tenant);
            eprintln!("Made key {id} for {tenant}. Only its hash is kept, so save it now.");
            writeln!(output, "{key}")?;
        }
        Command::List => {
            let file = KeyFile::read(&path)?;
            writeln!(output, "{:8}  {:20}  TENANT", "ID", "CREATED")?;
            for record in file.records() {
                let created = humantime::format_rfc3339_seconds(record.created);
                writeln!(output, "{}  {created}  {}", record.id, record.tenant)?;
            }
        }
        Command::Revoke { id } => {
            KeyFile::read(&path)?;
            let record = edit(&path, |file| file.revoke(&id))?;
            eprintln!("Revoked key {} of {}.", record.id, record.tenant);
        }
    }
    Ok(())
}

/// Changes the file atomically, under a lock that keeps out other editors.
fn edit<T>(path: &Path, change: impl FnOnce(&mut KeyFile) -> Result<T>) -> Result<T> {
    let cannot_write = || format!("cannot write {}", path.display());
    // Follow a symbolic link, so that its target is replaced and not the link itself.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().with_context(cannot_write)?;
    // Lock the folder, because the file itself is about to be replaced.
    let lock = File::open(folder).with_context(cannot_write)?;
    lock.lock().with_context(cannot_write)?;

    let mut file = if path.exists() { KeyFile::read(&path)? } else { KeyFile::default() };
    let outcome = change(&mut file)?;
    replace(&path, folder, &file.to_string()).with_context(cannot_write)?;
    lock.sync_all().with_context(cannot_write)?;
    Ok(outcome)
}

fn replace(path: &Path, folder: &Path, text: &str) -> io::Result<()> {
    let mut new = NamedTempFile::new_in(folder)?;
    new.write_all(text.as_bytes())?;
    // Keep the owner and mode: an engine that could not read the file would still accept a revoked
    // key.
    if let Ok(old) = path.metadata() {
        fchown(new.as_file(), Some(old.uid()), Some(old.gid()))?;
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
