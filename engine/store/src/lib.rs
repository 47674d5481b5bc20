//! Where sessions are kept. A store holds each session's log as opaque commits, with just
//! enough beside it to find and list them.
//!
//! One rule decides every race: a commit is stored whole or not at all, and only if its
//! session still exists with the head that the commit was judged against.

mod feed;
mod location;
mod memory;
mod metrics;
mod postgres;
mod records;
mod search;
mod sqlite;
pub mod transfer;

use std::time::Duration;

use async_trait::async_trait;
pub use feed::{Changed, Changes, Cursor};
pub use location::Location;
pub use memory::MemoryStore;
pub use metrics::register_metrics;
use parlor_core::error::{Reason, Refusal};
use parlor_core::registry::RulesId;
use parlor_core::time::Timestamp;
pub use postgres::{Address, PostgresStore};
pub use records::*;
pub use sqlite::SqliteStore;
use tokio::sync::broadcast;

const OUTAGES_KEPT: Duration = Duration::from_secs(2 * 366 * 24 * 60 * 60);

/// A write that fails may still have been stored.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

impl StoreError {
    fn closed() -> Self {
        Self("the store is closed".into())
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self { cause: Some(error.0.into()), ..Reason::StoreUnavailable.because("the store failed") }
    }
}

pub type Result<T> = std::result::Result<T, StoreError>;

/// A write returns only once it is durable, and a read shows nothing that is not.
#[async_trait]
pub trait Store: Send + Sync {
    /// The time that sessions go by. It is cheap to ask, and never decreases.
    fn now(&self) -> Timestamp;

    /// Whether other engines write too.
    fn is_shared(&self) -> bool;

    /// Tells of other engines' commits. It stays open and silent if the store is not shared.
    fn notifications(&self) -> broadcast::Receiver<Notification>;

    /// Stores a session with its first commit. Returns `None`, and stores nothing, if its id or
    /// request is taken.
    async fn create(&self, session: NewSession) -> Result<Option<SessionKey>>;

    async fn append(&self, append: Append) -> Result<Written>;

    /// Sets a session's due time exactly.
    async fn postpone(
        &self,
        key: SessionKey,
        expected_version: u64,
        due: Option<Timestamp>,
    ) -> Result<Written>;

    /// Erases a session's log, and leaves a tombstone under its id and request.
    async fn delete(&self, deletion: Deletion) -> Result<Written>;

    /// Removes the tombstones that are due by `now`, and outages two years older.
    async fn purge(&self, now: Timestamp) -> Result<()>;

    /// Notes that these rules are being served. Where their last beat is more than `min_gap`
    /// ago, the gap is recorded once. Returns all outages numbered above `known`, in order.
    async fn heartbeat(
        &self,
        rules: &[RulesId],
        min_gap: Duration,
        known: i64,
    ) -> Result<Vec<Outage>>;

    async fn read(&self, id: &str) -> Result<Stored>;

    /// The commits after the one that ends at `version`, or `None` if the session is deleted.
    async fn read_after(&self, key: SessionKey, version: u64) -> Result<Option<Vec<Vec<u8>>>>;

    /// The version of each of these sessions that is not deleted, in any order.
    async fn heads(&self, keys: &[SessionKey]) -> Result<Vec<(SessionKey, u64)>>;

    /// The id of the session that a request created.
    async fn created_by(&self, request: Hash) -> Result<Option<String>>;

    /// The sessions that match, newest first.
    async fn list(&self, query: Query) -> Result<Vec<Listed>>;

    /// The ids of the sessions of these rules that are due by `until`, earliest first.
    async fn due(&self, until: Timestamp, rules: &[RulesId], limit: usize) -> Result<Vec<String>>;

    /// The ids of the sessions that ended before `time`, earliest first.
    async fn ended_before(&self, time: Timestamp, limit: usize) -> Result<Vec<String>>;

    /// Each of a tenant's sessions that was created, appended to or deleted after the cursor, at
    /// least once and as it is now. `None` if the cursor is damaged or from another store.
    async fn changes(&self, tenant: &str, after: &Cursor, limit: usize) -> Result<Option<Changes>>;

    /// The cursor that follows every change stored so far.
    async fn present_cursor(&self) -> Result<Cursor>;

    /// How many of a tenant's sessions have not ended.
    async fn open_sessions(&self, tenant: &str) -> Result<u64>;

    /// The ids of the sessions of these rules, newest first.
    async fn recent_sessions(&self, game: &str, version: u32, limit: usize) -> Result<Vec<String>>;

    /// The rules of all sessions that are not deleted, in order.
    async fn rules_in_use(&self) -> Result<Vec<RulesId>>;

    /// Finishes the writes under way. Later ones fail.
    async fn close(&self);
}

/// A version or a limit, as SQL takes it.
fn signed(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
