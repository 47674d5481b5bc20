//! Files that are read again when they change.
//!
//! Their contents are compared, not their times, so it does not matter whether one is rewritten,
//! renamed over, or reached through a link that is swapped, as Kubernetes does.

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use crate::admission::key_file::MAX_BYTES;
use crate::{metrics, text_file};

const INTERVAL: Duration = Duration::from_millis(500);

/// The text of each file, or why one cannot be read.
type Contents = Result<Vec<String>, String>;

pub struct Watched<T> {
    name: &'static str,
    paths: Vec<PathBuf>,
    /// Takes a text for each path.
    parse: fn(&[String]) -> Result<T>,
    first: Contents,
}

impl<T> Watched<T> {
    pub fn open(
        name: &'static str,
        paths: Vec<PathBuf>,
        parse: fn(&[String]) -> Result<T>,
    ) -> Result<(Self, T)> {
        let watched = Self { name, first: read(&paths), paths, parse };
        let value = watched.understand(&watched.first)?;
        metrics::reload_failing(name, false);
        Ok((watched, value))
    }

    /// Gives `apply` each new value. Files that cannot be used leave the old one in force.
    pub async fn follow(watched: Option<&Self>, apply: impl Fn(T)) -> Infallible {
        let Some(watched) = watched else { return std::future::pending().await };
        let (mut judged, mut previous) = (watched.first.clone(), watched.first.clone());
        loop {
            tokio::time::sleep(INTERVAL).await;
            let paths = watched.paths.clone();
            let Ok(now) = tokio::task::spawn_blocking(move || read(&paths)).await else { continue };
            // A change must hold still first: the file may be half written, or one of a pair.
            if now == previous && now != judged {
                let outcome = watched.understand(&now).map(&apply);
                metrics::reload_failing(watched.name, outcome.is_err());
                match outcome {
                    Ok(()) => tracing::info!("reloaded {}", watched.name),
                    Err(error) => tracing::error!("{error:#}; what was loaded before stays in use"),
                }
                judged = now.clone();
            }
            previous = now;
        }
    }

    fn understand(&self, contents: &Contents) -> Result<T> {
        let texts = contents.as_ref().map_err(|why| anyhow!("cannot load {}: {why}", self.name))?;
        (self.parse)(texts).with_context(|| {
            let paths: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
            format!("cannot load {} from {}", self.name, paths.join(", "))
        })
    }
}

fn read(paths: &[PathBuf]) -> Contents {
    let read = |path: &PathBuf| {
        text_file::read(path, MAX_BYTES).map_err(|error| format!("{}: {error}", path.display()))
    };
    paths.iter().map(read).collect()
}
