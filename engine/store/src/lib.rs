//! Stores sessions in SQLite, PostgreSQL or memory, behind the [`Store`] trait.
//!
//! A store holds each session's log as a list of commits. A commit is the encoded events of one
//! command, which the store does not interpret. Beside the log is a head, with the session's latest
//! version, and just enough other data to find and list sessions.
//!
//! One rule decides every race: a commit is stored whole or not at all, and only if its session
//! still exists at the version that the commit expects.
//!
//! - `types`: the values that go into a store and come out of it.
//! - `log`: commits and snapshots as they are read.
//! - `clock`: store time, which survives jumps of the system clock.
//! - `location`: parses the `store` setting, and opens the store that it names.
//! - `sqlite`, `postgres` and `memory`: the three implementations.
//! - `feed`: pages of changed sessions, and their cursors.
//! - `query`: what a list asks for, and `list_query`: the algorithm with which both SQL stores answer.
//! - `backfill`: completes the sessions that release 1 has written.
//! - `pools`: the waiting tables of `FindSession`.
//! - `presence`: which seats have a watch open on each replica.
//! - [`transfer`]: copies and backs up whole stores.
//! - [`maintenance`]: reads rows as they are, and deletes in bulk, for an operator's commands.
//! - `player_erasure`: finds and rewrites what holds a player's name or id.
//! - `size`: what a session counts for in its tenant's quota.
//! - `metrics`: the duration and size of transactions.

#![warn(unreachable_pub)]

mod backfill;
mod clock;
mod feed;
mod list_query;
mod location;
mod log;
pub mod maintenance;
mod memory;
mod metrics;
mod player_erasure;
mod pools;
mod postgres;
mod presence;
mod query;
mod size;
mod sqlite;
pub mod transfer;
mod types;

use std::time::Duration;

use async_trait::async_trait;
pub use backfill::{Backfill, BackfillValues, OutdatedSession};
pub use feed::{ChangedTenants, Cursor, FeedEntry, FeedPage};
pub use location::Location;
pub use log::{
    Commit, CommitLink, FoundSession, MAX_SEGMENT_COMMITS, NewSnapshots, ReadOutcome, Segment,
    Snapshot,
};
use memory::MemoryStore;
pub use metrics::register_metrics;
use parlor_core::error::{Reason, Refusal};
use parlor_core::registry::RulesId;
use parlor_core::time::Timestamp;
pub use player_erasure::{FoundTombstone, PlayerErasure, Rewrite, Step, TombstonePosition};
pub use pools::{Pools, TableSearch};
pub use postgres::Address;
use postgres::PostgresStore;
pub use presence::{Presence, ReplicaId, Report, Watched};
pub use query::{ListPage, Order, Position, Query, Range, SeatFilter, TagFilter};
use sqlite::SqliteStore;
use tokio::sync::broadcast;
pub use types::{
    Append, Deletion, Hash, Head, Listing, NewSession, Notification, Outage, Revision, SessionKey,
    SessionRow, Tag, WriteOutcome,
};

/// An outage that lasted longer is kept for ever. It may be a jump of the clock, and if it were
/// forgotten, sessions would seem that much older.
const MAX_PURGED_OUTAGE_MILLIS: i64 = 60 * 60 * 1000;
/// How long the record of a shorter outage is kept.
const OUTAGE_RETENTION: Duration = Duration::from_secs(2 * 366 * 24 * 60 * 60);

/// How long one deletion or purge goes on searching for the commits of damaged sessions.
const SWEEP_TIME: Duration = Duration::from_secs(1);

/// A failure of the store. A write that returns this may still have been stored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("{0}")]
    Unavailable(String),
    /// The database cannot read one of its own pages or values, so trying again will not help.
    #[error("the store is damaged: {0}")]
    Damaged(String),
}

impl StoreError {
    fn damage(cause: impl std::fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Damaged(_))
    }

    fn closed() -> Self {
        Self::Unavailable("the store is closed".into())
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        let refusal = match error {
            StoreError::Damaged(_) => {
                Reason::DataLoss.because("the stored data that this call needs is damaged")
            }
            StoreError::Unavailable(_) => Reason::StoreUnavailable.because("the store failed"),
        };
        Self { cause: Some(error.to_string().into()), ..refusal }
    }
}

pub type Result<T> = std::result::Result<T, StoreError>;

/// Storage for sessions. A write returns only once it is durable, and a read shows only durable
/// writes.
#[async_trait]
pub trait Store: PlayerErasure + Pools + Presence + Send + Sync {
    /// Store time, which all sessions must use. It is cheap to call, and never decreases.
    fn now(&self) -> Timestamp;

    /// How many milliseconds store time is ahead of the system's, because that has been set back.
    fn set_back(&self) -> i64;

    /// Whether other engines write too.
    fn is_shared(&self) -> bool;

    /// False while an engine of release 1 may be using the store too. It is cheap to call.
    fn is_upgraded(&self) -> bool {
        true
    }

    /// Subscribes to notifications of other engines' commits. If the store is not shared, the
    /// channel stays open and receives nothing.
    fn notifications(&self) -> broadcast::Receiver<Notification>;

    /// Stores a session with its first commit. Returns `None`, and stores nothing, if its id or
    /// request is taken, or the session that it copies is deleted or rewritten.
    async fn create(&self, session: NewSession) -> Result<Option<SessionKey>>;

    /// Adds a commit to a session's log, if the session is at the expected version.
    async fn append(&self, append: Append) -> Result<WriteOutcome>;

    /// Sets when the session's timer is next due. Unlike `append`, this can make it later.
    async fn postpone(
        &self,
        key: SessionKey,
        expected_version: u64,
        due: Option<Timestamp>,
    ) -> Result<WriteOutcome>;

    /// Erases a session's log, and leaves a tombstone: a small record under its id and request,
    /// from which retries are answered.
    async fn delete(&self, deletion: Deletion) -> Result<WriteOutcome>;

    /// Removes the tombstones whose `purge_at` has come, and short outages of over two years ago.
    async fn purge(&self, now: Timestamp) -> Result<()>;

    /// The ids of sessions in play that an operator's command has deleted, each at least once. A shared
    /// store returns none, since its engines look for others' changes anyway.
    async fn take_outside_deletions(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Records that an engine is serving these rules now. If their last heartbeat was more than
    /// `min_gap` ago, the gap is recorded once as an outage. Returns all outages whose number is
    /// above `known`, in order. It also checks store time against the system clock.
    async fn heartbeat(
        &self,
        rules: &[RulesId],
        min_gap: Duration,
        known: i64,
    ) -> Result<Vec<Outage>>;

    /// Reads a session with the end of its log, or its tombstone.
    async fn read(&self, id: &str) -> Result<ReadOutcome>;

    /// The segment that holds the event with this version, or `None` if the session is deleted.
    async fn read_segment(&self, key: SessionKey, version: u64) -> Result<Option<Segment>>;

    /// The commits after the one that ends at `version`, or `None` if the session is deleted or has
    /// another revision than the one given. If there are more than `limit`, it returns the last ones.
    async fn read_after(
        &self,
        key: SessionKey,
        revision: Option<Revision>,
        version: u64,
        limit: usize,
    ) -> Result<Option<Vec<Commit>>>;

    /// Stores snapshots, in place of any with their versions, unless the session is deleted or
    /// rewritten.
    async fn add_snapshots(&self, new: NewSnapshots) -> Result<WriteOutcome>;

    /// The version of the commit that carried out a request, if that is before the last snapshot.
    async fn request_version(&self, key: SessionKey, request: Hash) -> Result<Option<u64>>;

    /// The version of each of these sessions that is not deleted, in any order.
    async fn heads(&self, keys: &[SessionKey]) -> Result<Vec<(SessionKey, u64)>>;

    /// The id of the session that a request created.
    async fn created_by(&self, request: Hash) -> Result<Option<String>>;

    /// A page of the sessions that match. Outdated ones may be missed, unless the order is by key and
    /// no filter asks who must answer.
    async fn list(&self, query: Query) -> Result<ListPage>;

    /// The next outdated sessions after this tenant and key, in order of both.
    async fn outdated(
        &self,
        _after: (&str, SessionKey),
        _limit: usize,
    ) -> Result<Vec<OutdatedSession>> {
        Ok(Vec::new())
    }

    async fn backfill(&self, _batch: Vec<Backfill>) -> Result<()> {
        Ok(())
    }

    /// The ids of the sessions of these rules that are due by `until`, earliest first.
    async fn due(&self, until: Timestamp, rules: &[RulesId], limit: usize) -> Result<Vec<String>>;

    /// The ids of the sessions that ended before `time`, earliest first.
    async fn ended_before(&self, time: Timestamp, limit: usize) -> Result<Vec<String>>;

    /// Returns a page of the tenant's sessions that were created, appended to or deleted after the
    /// cursor. Each appears at least once, in its current state. `None` if the cursor is damaged or
    /// from another store.
    async fn changes(&self, tenant: &str, after: &Cursor, limit: usize)
    -> Result<Option<FeedPage>>;

    /// Those of the tenants that may have a change after the cursor, or `None` if it is not valid. The
    /// cursor that it returns is only for calling this again.
    async fn changed_tenants(
        &self,
        tenants: &[String],
        after: &Cursor,
    ) -> Result<Option<ChangedTenants>>;

    /// The cursor that follows every change stored so far.
    async fn current_cursor(&self) -> Result<Cursor>;

    /// How many of a tenant's sessions have not ended.
    async fn open_sessions(&self, tenant: &str) -> Result<u64>;

    /// The size of a tenant's sessions. One in play counts as of its last summary or snapshot.
    async fn stored_bytes(&self, tenant: &str) -> Result<u64>;

    /// Whether a new session of this size would leave the disk enough room for those in play.
    async fn has_room(&self, _bytes: u64) -> Result<bool> {
        Ok(true)
    }

    /// The ids of the sessions of these rules, newest first.
    async fn recent_sessions(&self, game: &str, version: u32, limit: usize) -> Result<Vec<String>>;

    /// The rules of all sessions that are not deleted, in order.
    async fn rules_in_use(&self) -> Result<Vec<RulesId>>;

    /// Finishes the writes under way. Later ones fail.
    async fn close(&self);
}

/// Converts a version or a limit to SQL's integer type, saturating if it is too large.
fn to_i64(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
