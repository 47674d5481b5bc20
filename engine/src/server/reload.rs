//! Files that are read again when they change.
//!
//! Their contents are compared, not their times, so it does not matter whether one is rewritten,
//! renamed over, or reached through a link that is swapped, as Kubernetes does.

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use parlor_core::text_file;

use crate::admission::key_file::MAX_BYTES;
use crate::metrics;

const INTERVAL: Duration = Duration::from_millis(500);

/// The text of each file, or why one cannot be read.
type Contents = Result<Vec<String>, String>;

pub struct ReloadedFiles<T> {
    name: &'static str,
    paths: Vec<PathBuf>,
    /// Takes a text for each path.
    parse: fn(&[String]) -> Result<T>,
    first: Contents,
}

impl<T> ReloadedFiles<T> {
    pub fn open(
        name: &'static str,
        paths: Vec<PathBuf>,
        parse: fn(&[String]) -> Result<T>,
    ) -> Result<(Self, T)> {
        let files = Self { name, first: read(&paths), paths, parse };
        let value = files.parse_contents(&files.first)?;
        metrics::reload_failing(name, false);
        Ok((files, value))
    }

    /// Gives `apply` each new value. Files that cannot be used leave the old one in force.
    pub async fn reload(files: Option<&Self>, apply: impl Fn(T)) -> Infallible {
        let Some(files) = files else { return std::future::pending().await };
        let (mut applied, mut previous) = (files.first.clone(), files.first.clone());
        loop {
            tokio::time::sleep(INTERVAL).await;
            let paths = files.paths.clone();
            let Ok(now) = tokio::task::spawn_blocking(move || read(&paths)).await else { continue };
            // A change is applied once two reads agree, since a file may be half written, or a key
            // may have been replaced before its certificate.
            if now == previous && now != applied {
                let outcome = files.parse_contents(&now).map(&apply);
                metrics::reload_failing(files.name, outcome.is_err());
                match outcome {
                    Ok(()) => tracing::info!("reloaded {}", files.name),
                    Err(error) => tracing::error!("{error:#}; what was loaded before stays in use"),
                }
                applied = now.clone();
            }
            previous = now;
        }
    }

    fn parse_contents(&self, contents: &Contents) -> Result<T> {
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
