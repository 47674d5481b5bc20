//! Copies a whole store.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{Location, postgres, sqlite};

/// A callback that receives the amount of work done and the total.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Copies a store that no engine is using into an empty one, all or nothing.
pub async fn copy(from: &Location, to: &Location, progress: Progress<'_>) -> Result<()> {
    let path = sqlite_file(from)?;
    let source =
        sqlite::file::open_unchanged(path).with_context(|| format!("cannot open {from}"))?;

    match to {
        Location::Memory => bail!("a memory store would keep nothing"),
        Location::Sqlite(target) => sqlite::backup::write(path, target, progress),
        Location::Postgres(target) => {
            postgres::copy::from_sqlite(&source.connection, target, progress).await
        }
    }
    .with_context(|| format!("cannot copy to {to}"))
}

/// Copies a SQLite store as it is at one moment, even while an engine is using it.
pub fn back_up(store: &Location, target: &Path, progress: Progress<'_>) -> Result<()> {
    sqlite::backup::write(sqlite_file(store)?, target, progress)
        .with_context(|| format!("cannot back up {store} to {}", target.display()))
}

pub(crate) fn sqlite_file(store: &Location) -> Result<&Path> {
    match store {
        Location::Memory => bail!("a memory store has nothing to copy"),
        Location::Postgres(_) => bail!("the source must be SQLite; copy PostgreSQL with pg_dump"),
        Location::Sqlite(path) => {
            let size = path.metadata().with_context(|| format!("cannot open {store}"))?.len();
            ensure!(size > 0, "cannot open {store}: it is empty");
            Ok(path)
        }
    }
}
