//! Parses the `store` setting, and opens the store that it names.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use parlor_core::time::Clock;

use super::{Address, MemoryStore, PostgresStore, SqliteStore, Store, sqlite};

/// The value of the `store` setting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Memory,
    Sqlite(PathBuf),
    Postgres(Box<Address>),
}

impl Location {
    pub async fn open(&self, clock: Clock) -> anyhow::Result<Arc<dyn Store>> {
        Ok(match self {
            Self::Memory => Arc::new(MemoryStore::new(clock)),
            Self::Sqlite(path) => Arc::new(SqliteStore::open(path, clock)?),
            Self::Postgres(address) => Arc::new(PostgresStore::open(address, clock).await?),
        })
    }

    /// The folder in which the games' libraries are kept between runs, if the store has one.
    pub fn libraries_folder(&self) -> Option<PathBuf> {
        match self {
            Self::Sqlite(path) => Some(sqlite::libraries_folder(path)),
            Self::Memory | Self::Postgres(_) => None,
        }
    }

    pub fn with_password_file(self, file: PathBuf) -> Result<Self, &'static str> {
        match self {
            Self::Postgres(mut address) => {
                address.take_password_from(file).map(|()| Self::Postgres(address))
            }
            Self::Memory | Self::Sqlite(_) => Err("only a postgres:// store takes a password"),
        }
    }
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':') {
            None if text.eq_ignore_ascii_case("memory") => Ok(Self::Memory),
            Some((kind, path)) if kind.eq_ignore_ascii_case("sqlite") => {
                match path.strip_prefix("//").unwrap_or(path).trim() {
                    "" => Err("sqlite: needs a path after it".into()),
                    ":memory:" => Err("for a store that keeps nothing, write memory".into()),
                    path => Ok(Self::Sqlite(parlor_core::text_file::expand_home(path))),
                }
            }
            Some((kind, _)) if matches!(&*kind.to_lowercase(), "postgres" | "postgresql") => {
                Ok(Self::Postgres(Box::new(text.parse()?)))
            }
            _ => Err("it must be sqlite:PATH, postgres://USER@HOST/DATABASE or memory".into()),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => formatter.write_str("memory"),
            Self::Sqlite(path) => write!(formatter, "sqlite:{}", path.display()),
            Self::Postgres(address) => address.fmt(formatter),
        }
    }
}
