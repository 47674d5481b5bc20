//! What it takes to erase a player: finding the records that hold their name or id, and rewriting
//! those in place. Nothing else ever rewrites a log.

use async_trait::async_trait;
use parlor_core::time::Timestamp;

use crate::{Commit, Hash, Result, Revision, SessionKey, WriteOutcome};

/// How many entries of the index of tags one step reads.
pub(crate) const TAGS_PER_STEP: usize = 256;
/// How many tombstones one step reads.
pub(crate) const TOMBSTONES_PER_STEP: usize = 1024;

/// A place among the tombstones: the time at which one is due to be purged, and its key.
pub type TombstonePosition = (Timestamp, SessionKey);

/// One step of a search. It does a bounded amount of work, so it may find nothing and yet have a
/// next step.
pub struct Step<T, Position> {
    pub found: Vec<T>,
    pub next: Option<Position>,
}

impl<T, Position> Step<T, Position> {
    /// `rows` has an entry for each row that was read, of at most `limit`.
    pub(crate) fn of(rows: Vec<(Position, Option<T>)>, limit: usize) -> Self {
        let (mut positions, found): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let next = if positions.len() < limit { None } else { positions.pop() };
        Self { found: found.into_iter().flatten().collect(), next }
    }
}

#[derive(Clone, Debug)]
pub struct FoundTombstone {
    pub key: SessionKey,
    pub id: String,
    pub data: Vec<u8>,
}

/// New contents for a session, which keeps its version and its place in the feed.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub key: SessionKey,
    pub expected_version: u64,
    pub revision: Revision,
    /// Each replaces the data of the commit with its link.
    pub commits: Vec<Commit>,
    pub summary: Vec<u8>,
    /// The tag to remove.
    pub tag: Hash,
}

#[async_trait]
pub trait PlayerErasure {
    /// The ids of the tenant's sessions that have this tag. It also removes the tag from sessions that
    /// are deleted, since deleting a damaged one can leave its tags behind.
    async fn tagged_sessions(
        &self,
        tenant: &str,
        tag: Hash,
        after: Option<SessionKey>,
    ) -> Result<Step<String, SessionKey>>;

    /// If the session has the expected version and revision, this rewrites it, drops its snapshots and
    /// raises its revision, all in one transaction.
    async fn rewrite(&self, rewrite: Rewrite) -> Result<WriteOutcome>;

    /// The tenant's tombstones that contain these bytes. No index has them, so the steps read every
    /// tombstone.
    async fn tombstones_containing(
        &self,
        tenant: &str,
        bytes: &[u8],
        after: Option<TombstonePosition>,
    ) -> Result<Step<FoundTombstone, TombstonePosition>>;

    /// Replaces a tombstone's data, unless that has changed since it was found.
    async fn rewrite_tombstone(&self, old: FoundTombstone, new: Vec<u8>) -> Result<WriteOutcome>;

    /// Erases what no call can read any more: commits that await a sweep, the tenant's set-aside
    /// sessions that contain these bytes, and the old pages in SQLite's write-ahead log.
    async fn erase_remains(&self, tenant: &str, bytes: &[u8]) -> Result<()>;
}
