//! A store that lasts as long as the process.

mod contents;
mod outages;

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use contents::{Contents, StoredSession};
use parking_lot::{Mutex, MutexGuard};
use parlor_core::time::{Clock, Timestamp};
use tokio::sync::broadcast;

use super::feed::StoreIdentity;
use super::{
    Append, Cursor, Deletion, FeedPage, Hash, NewSession, Notification, Outage, Query, ReadOutcome,
    Result, RulesId, SessionKey, SessionRow, Store, StoreError, WriteOutcome,
};

pub(crate) struct MemoryStore {
    contents: Mutex<Contents>,
    identity: StoreIdentity,
    clock: Clock,
    no_notifications: broadcast::Sender<Notification>,
}

impl MemoryStore {
    pub(crate) fn new(clock: Clock) -> Self {
        let (identity, no_notifications) =
            (StoreIdentity(rand::random()), broadcast::Sender::new(1));
        Self { contents: Mutex::default(), identity, clock, no_notifications }
    }

    fn lock_if_open(&self) -> Result<MutexGuard<'_, Contents>> {
        let contents = self.contents.lock();
        if contents.closed { Err(StoreError::closed()) } else { Ok(contents) }
    }
}

#[async_trait]
impl Store for MemoryStore {
    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn is_shared(&self) -> bool {
        false
    }

    fn notifications(&self) -> broadcast::Receiver<Notification> {
        self.no_notifications.subscribe()
    }

    async fn create(&self, session: NewSession) -> Result<Option<SessionKey>> {
        Ok(self.lock_if_open()?.create(session))
    }

    async fn append(&self, append: Append) -> Result<WriteOutcome> {
        Ok(WriteOutcome::stored_if(self.lock_if_open()?.append(append).is_some()))
    }

    async fn postpone(
        &self,
        key: SessionKey,
        expected_version: u64,
        due: Option<Timestamp>,
    ) -> Result<WriteOutcome> {
        Ok(WriteOutcome::stored_if(
            self.lock_if_open()?.set_due(key, expected_version, |_| due).is_some(),
        ))
    }

    async fn delete(&self, deletion: Deletion) -> Result<WriteOutcome> {
        Ok(WriteOutcome::stored_if(self.lock_if_open()?.delete(deletion).is_some()))
    }

    async fn purge(&self, now: Timestamp) -> Result<()> {
        self.lock_if_open()?.purge(now);
        Ok(())
    }

    async fn heartbeat(
        &self,
        rules: &[RulesId],
        min_gap: Duration,
        known: i64,
    ) -> Result<Vec<Outage>> {
        let outages = &mut self.lock_if_open()?.outages;
        outages.beat(rules, self.now(), min_gap);
        Ok(outages.after(known))
    }

    async fn read(&self, id: &str) -> Result<ReadOutcome> {
        Ok(self.lock_if_open()?.read(id))
    }

    async fn read_after(&self, key: SessionKey, version: u64) -> Result<Option<Vec<Vec<u8>>>> {
        Ok(self.lock_if_open()?.sessions.get(&key).map(|stored| stored.commits_after(version)))
    }

    async fn heads(&self, keys: &[SessionKey]) -> Result<Vec<(SessionKey, u64)>> {
        let sessions = &self.lock_if_open()?.sessions;
        Ok(keys
            .iter()
            .filter_map(|key| Some((*key, sessions.get(key)?.row.head.version)))
            .collect())
    }

    async fn created_by(&self, request: Hash) -> Result<Option<String>> {
        Ok(self.lock_if_open()?.by_request.get(&request).cloned())
    }

    async fn list(&self, query: Query) -> Result<Vec<SessionRow>> {
        let contents = self.lock_if_open()?;
        let older = contents.sessions.range(..query.before.unwrap_or(SessionKey(i64::MAX)));
        let found = older.rev().filter(|(_, stored)| stored.matches(&query)).take(query.limit);
        Ok(found.map(|(&key, stored)| stored.listed(key)).collect())
    }

    async fn due(&self, until: Timestamp, rules: &[RulesId], limit: usize) -> Result<Vec<String>> {
        let contents = self.lock_if_open()?;
        let due = contents.by_due.iter().take_while(|(time, _)| *time <= until);
        let due = due.filter_map(|(_, key)| contents.sessions.get(key));
        Ok(ids(due.filter(|stored| rules.contains(&stored.rules())), limit))
    }

    async fn ended_before(&self, time: Timestamp, limit: usize) -> Result<Vec<String>> {
        let contents = self.lock_if_open()?;
        let ended = |stored: &&StoredSession| stored.ended.is_some_and(|ended| ended < time);
        let mut ended: Vec<_> = contents.sessions.values().filter(ended).collect();
        ended.sort_by_key(|stored| stored.ended);
        Ok(ids(ended.into_iter(), limit))
    }

    async fn changes(
        &self,
        tenant: &str,
        after: &Cursor,
        limit: usize,
    ) -> Result<Option<FeedPage>> {
        let contents = self.lock_if_open()?;
        let Some(after) = self.identity.commit_number(after, contents.last_change) else {
            return Ok(None);
        };
        let mut changes = contents.changes(tenant, after);
        let (numbers, sessions): (Vec<_>, _) = changes.by_ref().take(limit).unzip();
        let more = changes.next().is_some();
        let position = if more { *numbers.last().unwrap_or(&after) } else { contents.last_change };
        Ok(Some(FeedPage { sessions, cursor: self.identity.cursor(&[position]), more }))
    }

    async fn current_cursor(&self) -> Result<Cursor> {
        Ok(self.identity.cursor(&[self.lock_if_open()?.last_change]))
    }

    async fn open_sessions(&self, tenant: &str) -> Result<u64> {
        Ok(self.lock_if_open()?.open_sessions.get(tenant).copied().unwrap_or(0))
    }

    async fn recent_sessions(&self, game: &str, version: u32, limit: usize) -> Result<Vec<String>> {
        let wanted = |stored: &&StoredSession| {
            stored.row.game == game && stored.row.rules_version == version
        };
        Ok(ids(self.lock_if_open()?.sessions.values().rev().filter(wanted), limit))
    }

    async fn rules_in_use(&self) -> Result<Vec<RulesId>> {
        let rules: BTreeSet<_> =
            self.lock_if_open()?.sessions.values().map(StoredSession::rules).collect();
        Ok(rules.into_iter().collect())
    }

    async fn close(&self) {
        self.contents.lock().closed = true;
    }
}

fn ids<'a>(sessions: impl Iterator<Item = &'a StoredSession>, limit: usize) -> Vec<String> {
    sessions.take(limit).map(|stored| stored.row.id.clone()).collect()
}
