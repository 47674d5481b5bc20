//! Tells a backend of every change among its sessions, from the store alone.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use data_encoding::BASE64URL_NOPAD;

use super::detach::apart;
use super::{Hub, Summary, Tombstone, log};
use crate::caller::Caller;
use crate::error::{Reason, Refusal, Result};
use crate::store::{Changed, Cursor, Head};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const BATCH: usize = 500;

pub enum FeedStart {
    /// An empty cursor stands before everything.
    After(String),
    Now,
}

pub enum Change {
    Changed(Summary, Head),
    Deleted(String, Tombstone),
}

pub struct Feed {
    hub: Arc<Hub>,
    tenant: Arc<str>,
    /// All up to here has been given out.
    given: Cursor,
    /// All up to here has been given out, or is `pending`.
    read: Cursor,
    pending: VecDeque<Changed>,
    has_more: bool,
    _place: super::watch::Place,
}

impl Hub {
    pub async fn feed(self: &Arc<Self>, caller: Caller, start: FeedStart) -> Result<Feed> {
        let Caller::Tenant(tenant) = caller else {
            let why = "WatchSessions follows a tenant's sessions, so it needs an API key";
            return Err(Reason::ApiKeyNeeded.because(why));
        };
        let given = match start {
            FeedStart::After(text) => {
                Cursor(BASE64URL_NOPAD.decode(text.as_bytes()).map_err(|_| bad_cursor())?)
            }
            FeedStart::Now => self.store.present_cursor().await?,
        };
        let (hub, read, _place) = (self.clone(), given.clone(), self.watcher_place()?);
        let pending = VecDeque::new();
        let mut feed = Feed { hub, tenant, given, read, pending, has_more: true, _place };
        feed.fetch().await?;
        Ok(feed)
    }
}

impl Feed {
    /// Resumes after what [`Feed::next`] has returned.
    pub fn cursor(&self) -> String {
        BASE64URL_NOPAD.encode(&self.given.0)
    }

    pub async fn next(&mut self) -> Result<Change> {
        let changed = loop {
            if let Some(changed) = self.pending.pop_front() {
                break changed;
            }
            let pause = if self.has_more { Duration::ZERO } else { POLL_INTERVAL };
            if let Ok(stopping) = tokio::time::timeout(pause, self.hub.stopping()).await {
                return Err(stopping);
            }
            self.fetch().await?;
        };
        if self.pending.is_empty() {
            self.given = self.read.clone();
        }
        Ok(match changed {
            Changed::Listed(row) => Change::Changed(log::decode(&row.summary)?, row.head),
            Changed::Deleted { id, tombstone } => Change::Deleted(id, log::decode(&tombstone)?),
        })
    }

    async fn fetch(&mut self) -> Result<()> {
        let (hub, tenant, after) = (self.hub.clone(), self.tenant.clone(), self.read.clone());
        let changes = apart(async move { Ok(hub.store.changes(&tenant, &after, BATCH).await?) });
        let changes = changes.await?;
        let changes = changes.ok_or_else(bad_cursor)?;
        (self.read, self.has_more) = (changes.cursor, changes.more);
        self.pending = changes.sessions.into();
        if self.pending.is_empty() {
            self.given = self.read.clone();
        }
        Ok(())
    }
}

fn bad_cursor() -> Refusal {
    Reason::InvalidCursor.because("the cursor is damaged, or comes from another store")
}
