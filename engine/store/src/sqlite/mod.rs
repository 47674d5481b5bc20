//! The default store: one SQLite file in WAL mode, synced at every commit.
//!
//! One thread does all the writing (`writer`), and a few connections read (`readers`).

mod backfill;
pub(super) mod backup;
mod batch;
mod checkpoints;
mod damage;
mod deletes;
mod disk;
mod erasure;
pub(super) mod file;
mod heartbeats;
mod indexes;
mod inspection;
mod length;
mod logs;
mod migrations;
mod player_erasure;
mod pools;
mod presence;
mod readers;
mod reads;
mod sweeps;
mod writer;
mod writes;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use disk::Disk;
pub(crate) use erasure::Erasure;
pub(crate) use inspection::Inspection;
use parlor_core::time::{Clock, Timestamp};
use readers::Readers;
use rusqlite::types::{Assign, ToSql};
use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::broadcast;
use writer::Writer;

use super::clock::StoreClock;
use super::feed::StoreIdentity;
use super::{
    Append, Backfill, ChangedTenants, Commit, Cursor, Deletion, FeedPage, Hash, ListPage,
    NewSession, NewSnapshots, Notification, Outage, OutdatedSession, Query, ReadOutcome, Result,
    Revision, RulesId, Segment, SessionKey, Store, WriteOutcome, list_query,
};

/// The size of a connection's statement cache, which is enough for every statement that it runs.
const CACHED_STATEMENTS: usize = 96;

/// Where the games' libraries are kept, beside a store's file.
pub(crate) fn libraries_folder(store: &Path) -> PathBuf {
    store.with_added_extension("libraries")
}

/// A closure that runs SQL on a connection.
trait Statements<T>: Fn(&Connection) -> rusqlite::Result<T> + Send + 'static {}
impl<T, F: Fn(&Connection) -> rusqlite::Result<T> + Send + 'static> Statements<T> for F {}

pub(crate) struct SqliteStore {
    path: PathBuf,
    readers: Arc<Readers>,
    writer: Writer,
    disk: Disk,
    identity: StoreIdentity,
    clock: Arc<StoreClock>,
    no_notifications: broadcast::Sender<Notification>,
}

impl SqliteStore {
    /// Creates or migrates the file. Refuses one that is in use, that another program made, or that
    /// is too new.
    pub(crate) fn open(path: &Path, clock: Clock) -> anyhow::Result<Self> {
        let open = || -> anyhow::Result<Self> {
            let mut file = file::open(path)?;
            let clock = Arc::new(StoreClock::new(clock));
            let (asked, transaction) = (
                clock.source.elapsed(),
                file.connection.transaction_with_behavior(TransactionBehavior::Immediate)?,
            );
            clock.correct(heartbeats::read_clock(&transaction, &clock)?, asked);
            transaction.commit()?;
            let identity =
                file.connection.query_row("SELECT identity FROM store", [], |row| row.get(0));
            let (identity, no_notifications) =
                (StoreIdentity(identity?), broadcast::Sender::new(1));
            let readers = Arc::new(Readers::open(&file.path)?);
            let disk = Disk::of(&file.path);
            disk.create_reserve();
            Ok(Self {
                path: file.path.clone(),
                readers,
                writer: Writer::start(file)?,
                disk,
                identity,
                clock,
                no_notifications,
            })
        };
        open().with_context(|| format!("cannot open the store {}", path.display()))
    }
}

#[async_trait]
impl Store for SqliteStore {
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
        self.writer.write(move |db| writes::create(db, &session)).await
    }

    async fn append(&self, append: Append) -> Result<WriteOutcome> {
        self.writer.write(move |db| writes::append(db, &append)).await
    }

    async fn postpone(
        &self,
        key: SessionKey,
        expected_version: u64,
        due: Option<Timestamp>,
    ) -> Result<WriteOutcome> {
        self.writer.write(move |db| writes::postpone(db, key, expected_version, due)).await
    }

    async fn delete(&self, deletion: Deletion) -> Result<WriteOutcome> {
        let is_damaged = deletion.expected_version.is_none();
        let written = deletes::delete(&self.writer, deletion, None).await?;
        if is_damaged {
            // The session is deleted all the same, and the next purge goes on with the sweep.
            _ = sweeps::run_briefly(&self.readers, &self.writer).await;
        }
        Ok(written)
    }

    async fn purge(&self, now: Timestamp) -> Result<()> {
        self.disk.fill_reserve();
        deletes::purge(&self.writer, now).await?;
        sweeps::run_briefly(&self.readers, &self.writer).await
    }

    async fn take_outside_deletions(&self) -> Result<Vec<String>> {
        deletes::take_outside_deletions(&self.readers, &self.writer).await
    }

    async fn heartbeat(
        &self,
        rules: &[RulesId],
        min_gap: Duration,
        known: i64,
    ) -> Result<Vec<Outage>> {
        let (rules, clock) = (rules.to_vec(), self.clock.clone());
        let beat = move |db: &Connection| {
            let asked = clock.source.elapsed();
            let reading = heartbeats::read_clock(db, &clock)?;
            heartbeats::beat(db, &rules, reading.system_time, min_gap)?;
            Ok((reading, asked, heartbeats::outages(db, known)?))
        };
        let (reading, asked, outages) = self.writer.write(beat).await?;
        self.clock.correct(reading, asked);
        Ok(outages)
    }

    async fn read(&self, id: &str) -> Result<ReadOutcome> {
        let id = id.to_owned();
        self.readers.read(move |db| logs::session(db, &id)).await
    }

    async fn read_segment(&self, key: SessionKey, version: u64) -> Result<Option<Segment>> {
        self.readers.read(move |db| logs::segment(db, key, version)).await
    }

    async fn read_after(
        &self,
        key: SessionKey,
        revision: Option<Revision>,
        version: u64,
        limit: usize,
    ) -> Result<Option<Vec<Commit>>> {
        self.readers.read(move |db| logs::commits_after(db, key, revision, version, limit)).await
    }

    async fn add_snapshots(&self, new: NewSnapshots) -> Result<WriteOutcome> {
        self.writer.write(move |db| logs::add_snapshots(db, &new)).await
    }

    async fn request_version(&self, key: SessionKey, request: Hash) -> Result<Option<u64>> {
        self.readers.read(move |db| logs::request_version(db, key, request)).await
    }

    async fn heads(&self, keys: &[SessionKey]) -> Result<Vec<(SessionKey, u64)>> {
        let keys = keys.to_vec();
        let read = move |db: &Connection| {
            let head = |key| Ok(reads::version(db, key)?.map(|version| (key, version)));
            keys.into_iter().filter_map(|key| head(key).transpose()).collect()
        };
        self.readers.read(read).await
    }

    async fn created_by(&self, request: Hash) -> Result<Option<String>> {
        self.readers.read(move |db| reads::created_by(db, request)).await
    }

    async fn list(&self, query: Query) -> Result<ListPage> {
        list_query::list(self, query).await
    }

    async fn outdated(
        &self,
        (tenant, key): (&str, SessionKey),
        limit: usize,
    ) -> Result<Vec<OutdatedSession>> {
        let tenant = tenant.to_owned();
        self.readers.read(move |db| backfill::outdated(db, (&tenant, key), limit)).await
    }

    async fn backfill(&self, batch: Vec<Backfill>) -> Result<()> {
        backfill::write_all(&self.writer, batch).await
    }

    async fn due(&self, until: Timestamp, rules: &[RulesId], limit: usize) -> Result<Vec<String>> {
        let rules = rules.to_vec();
        self.readers.read(move |db| reads::due(db, until, &rules, limit)).await
    }

    async fn ended_before(&self, time: Timestamp, limit: usize) -> Result<Vec<String>> {
        self.readers.read(move |db| reads::ended_before(db, time, limit)).await
    }

    async fn changes(
        &self,
        tenant: &str,
        after: &Cursor,
        limit: usize,
    ) -> Result<Option<FeedPage>> {
        let (identity, tenant, after) = (self.identity, tenant.to_owned(), after.clone());
        self.readers.read(move |db| reads::changes(db, identity, &tenant, &after, limit)).await
    }

    async fn changed_tenants(
        &self,
        tenants: &[String],
        after: &Cursor,
    ) -> Result<Option<ChangedTenants>> {
        let (identity, tenants, after) = (self.identity, tenants.to_vec(), after.clone());
        self.readers.read(move |db| reads::changed_tenants(db, identity, tenants, &after)).await
    }

    async fn current_cursor(&self) -> Result<Cursor> {
        Ok(self.identity.cursor(&[self.readers.read(reads::last_commit).await?]))
    }

    async fn open_sessions(&self, tenant: &str) -> Result<u64> {
        let tenant = tenant.to_owned();
        self.readers.read(move |db| reads::open_sessions(db, &tenant)).await
    }

    async fn stored_bytes(&self, tenant: &str) -> Result<u64> {
        let tenant = tenant.to_owned();
        self.readers.read(move |db| reads::stored_bytes(db, &tenant)).await
    }

    async fn has_room(&self, bytes: u64) -> Result<bool> {
        if self.disk.has_ample_room(bytes) {
            return Ok(true);
        }
        let disk = self.disk.clone();
        self.readers.read(move |db| disk.has_room(db, bytes)).await
    }

    async fn recent_sessions(&self, game: &str, version: u32, limit: usize) -> Result<Vec<String>> {
        let rules = RulesId { game: game.to_owned(), version };
        self.readers.read(move |db| reads::recent(db, &rules, limit)).await
    }

    async fn rules_in_use(&self) -> Result<Vec<RulesId>> {
        self.readers.read(reads::rules_in_use).await
    }

    async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

/// A time as it is stored.
fn millis(time: Timestamp) -> i64 {
    time.0
}

impl ToSql for SessionKey {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(to)
    }
}
