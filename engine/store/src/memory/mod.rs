//! A store that lasts as long as the process.

mod contents;
mod log;
mod outages;
mod player_erasure;
mod pools;
mod presence;

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::time::Duration;

use async_trait::async_trait;
use contents::{Contents, StoredSession};
use outages::Outages;
use parking_lot::{Mutex, MutexGuard};
use parlor_core::time::{Clock, Timestamp};
use tokio::sync::broadcast;

use super::clock::StoreClock;
use super::feed::{StoreIdentity, fill_page};
use super::{
    Append, ChangedTenants, Commit, Cursor, Deletion, FeedPage, Hash, ListPage, NewSession,
    NewSnapshots, Notification, Outage, Query, ReadOutcome, Result, Revision, RulesId, Segment,
    SessionKey, Store, StoreError, WriteOutcome,
};

pub(crate) struct MemoryStore {
    contents: Mutex<Contents>,
    identity: StoreIdentity,
    clock: StoreClock,
    no_notifications: broadcast::Sender<Notification>,
}

impl MemoryStore {
    pub(crate) fn new(clock: Clock) -> Self {
        let (identity, no_notifications) =
            (StoreIdentity(rand::random()), broadcast::Sender::new(1));
        let clock = StoreClock::new(clock);
        let store = Self { contents: Mutex::default(), identity, clock, no_notifications };
        store.check_clock(&mut store.contents.lock().outages);
        store
    }

    /// Returns store time as the system clock gives it.
    fn check_clock(&self, outages: &mut Outages) -> Timestamp {
        let (asked, estimate) = (self.clock.source.elapsed(), self.clock.estimate());
        let reading = outages.read_clock(self.clock.source.system_time(), estimate);
        self.clock.correct(reading, asked);
        Timestamp(reading.system_time.0 + reading.set_back)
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

    fn set_back(&self) -> i64 {
        self.clock.set_back()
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
        let now = self.check_clock(outages);
        outages.beat(rules, now, min_gap);
        Ok(outages.after(known))
    }

    async fn read(&self, id: &str) -> Result<ReadOutcome> {
        Ok(self.lock_if_open()?.read(id))
    }

    async fn read_segment(&self, key: SessionKey, version: u64) -> Result<Option<Segment>> {
        Ok(self.lock_if_open()?.sessions.get(&key).map(|stored| stored.log.segment(version)))
    }

    async fn read_after(
        &self,
        key: SessionKey,
        revision: Option<Revision>,
        version: u64,
        limit: usize,
    ) -> Result<Option<Vec<Commit>>> {
        let sessions = &self.lock_if_open()?.sessions;
        let stored = sessions.get(&key).filter(|it| revision.is_none_or(|r| r == it.revision));
        Ok(stored.map(|stored| stored.log.commits(version, u64::MAX, limit)))
    }

    async fn add_snapshots(&self, new: NewSnapshots) -> Result<WriteOutcome> {
        let sessions = &mut self.lock_if_open()?.sessions;
        let stored = sessions.get_mut(&new.key).filter(|it| it.revision == new.revision);
        let added = stored.map(|stored| stored.log.add_snapshots(new));
        Ok(WriteOutcome::stored_if(added.is_some()))
    }

    async fn request_version(&self, key: SessionKey, request: Hash) -> Result<Option<u64>> {
        let sessions = &self.lock_if_open()?.sessions;
        Ok(sessions.get(&key).and_then(|stored| stored.log.requests.get(&request).copied()))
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

    async fn list(&self, query: Query) -> Result<ListPage> {
        Ok(self.lock_if_open()?.list(query))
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
        let changes = contents.changes(tenant, after).map(Ok::<_, Infallible>);
        let Ok((sessions, full_at)) = fill_page(changes, limit);
        let position = full_at.unwrap_or(contents.last_change);
        let (cursor, more) = (self.identity.cursor(&[position]), position < contents.last_change);
        Ok(Some(FeedPage { sessions, cursor, more }))
    }

    async fn changed_tenants(
        &self,
        tenants: &[String],
        after: &Cursor,
    ) -> Result<Option<ChangedTenants>> {
        let contents = self.lock_if_open()?;
        Ok(self.identity.commit_number(after, contents.last_change).map(|after| {
            let changed = tenants.iter().filter(|it| contents.changes(it, after).next().is_some());
            let cursor = self.identity.cursor(&[contents.last_change]);
            ChangedTenants { tenants: changed.cloned().collect(), cursor }
        }))
    }

    async fn current_cursor(&self) -> Result<Cursor> {
        Ok(self.identity.cursor(&[self.lock_if_open()?.last_change]))
    }

    async fn open_sessions(&self, tenant: &str) -> Result<u64> {
        Ok(self.lock_if_open()?.open_sessions.get(tenant).copied().unwrap_or(0))
    }

    async fn stored_bytes(&self, tenant: &str) -> Result<u64> {
        Ok(self.lock_if_open()?.stored_bytes.get(tenant).copied().unwrap_or(0))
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
