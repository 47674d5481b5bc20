use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use super::{MemoryStore, SqliteStore, Store};
use crate::time::Clock;

/// The value of the `store` setting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Memory,
    Sqlite(PathBuf),
}

impl Location {
    pub async fn open(&self, clock: Clock) -> anyhow::Result<Arc<dyn Store>> {
        Ok(match self {
            Self::Memory => Arc::new(MemoryStore::new(clock)),
            Self::Sqlite(path) => Arc::new(SqliteStore::open(path, clock)?),
        })
    }
}

impl FromStr for Location {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':') {
            None if text.eq_ignore_ascii_case("memory") => Ok(Self::Memory),
            Some((kind, path)) if kind.eq_ignore_ascii_case("sqlite") => {
                match path.strip_prefix("//").unwrap_or(path).trim() {
                    "" => Err("sqlite: needs a path after it"),
                    ":memory:" => Err("for a store that keeps nothing, write memory"),
                    path => Ok(Self::Sqlite(crate::settings::expand_home(path))),
                }
            }
            _ => Err("it must be sqlite:PATH or memory"),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => formatter.write_str("memory"),
            Self::Sqlite(path) => write!(formatter, "sqlite:{}", path.display()),
        }
    }
}
