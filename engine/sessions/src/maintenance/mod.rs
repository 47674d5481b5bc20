//! An operator's commands on a whole store: check it, set damaged sessions aside, and delete sessions
//! in bulk. They need no game's rules and no engine, and hold only a few sessions in memory.

mod check;
mod examine;
mod remove;

use std::collections::VecDeque;

use anyhow::Result;
pub use check::{Checked, Damage, check};
use parlor_store::maintenance::{Inspector, KeyFilter, Overview, RawSession};
use parlor_store::transfer::Progress;
pub use remove::{Action, Chosen, Removed, Selection, remove};

/// Reads a store's sessions in order, a few at a time.
struct Scan<'a> {
    store: &'a dyn Inspector,
    overview: Overview,
    /// `None` if there are no keys but those that are queued.
    filter: Option<KeyFilter>,
    queued: VecDeque<i64>,
    last_key: i64,
    done: u64,
    total: u64,
    progress: Progress<'a>,
}

impl<'a> Scan<'a> {
    async fn of_all(
        store: &'a dyn Inspector,
        filter: KeyFilter,
        progress: Progress<'a>,
    ) -> Result<Self> {
        let (overview, total) = (store.overview().await?, store.count(&filter).await?);
        let (filter, queued) = (Some(filter), VecDeque::new());
        Ok(Self { store, overview, filter, queued, last_key: 0, done: 0, total, progress })
    }

    async fn of_keys(
        store: &'a dyn Inspector,
        keys: VecDeque<i64>,
        progress: Progress<'a>,
    ) -> Result<Self> {
        let (overview, total) = (store.overview().await?, keys.len() as u64);
        Ok(Self {
            store,
            overview,
            filter: None,
            queued: keys,
            last_key: 0,
            done: 0,
            total,
            progress,
        })
    }

    async fn next(&mut self) -> Result<Option<Vec<RawSession>>> {
        const MAX_KEYS: usize = 256;
        (self.progress)(self.done, self.total.max(self.done));
        if let (true, Some(filter)) = (self.queued.is_empty(), &self.filter) {
            let keys = self.store.keys_after(self.last_key, filter).await?;
            self.last_key = keys.last().copied().unwrap_or(self.last_key);
            // Sessions that are created meanwhile are left out, so that the scan ends.
            self.queued.extend(keys.into_iter().filter(|&key| key <= self.overview.last_key));
        }
        let keys: Vec<i64> = self.queued.iter().copied().take(MAX_KEYS).collect();
        if keys.is_empty() {
            return Ok(None);
        }
        let mut sessions = self.store.read(&keys).await?;
        self.queued.drain(..sessions.len());
        self.done += sessions.len() as u64;
        sessions.retain(|raw| !raw.is_gone());
        Ok(Some(sessions))
    }
}

/// What to call a session in a report. Its id may be lost, or damaged too.
fn name_of(raw: &RawSession) -> String {
    match raw.id.as_str() {
        "" => format!("(key {})", raw.key),
        id => id.escape_debug().to_string(),
    }
}
