//! The waiting tables of `FindSession`, and the requests that have taken a seat at one.
//!
//! A pool is named by a hash of its tenant and settings. A table is listed in its pool from its
//! creation until it stops waiting. A request is remembered until its session's tombstone is removed.
//! Both are only indexes, so the engine compares what they find with the session's log.

use async_trait::async_trait;
use parlor_core::time::Timestamp;

use crate::{Append, Hash, NewSession, Result, SessionKey, WriteOutcome};

/// Which of a pool's tables a caller could sit at: those that are new, and those that are watched.
#[derive(Clone, Debug)]
pub struct TableSearch {
    pub pool: Hash,
    /// A table is new if it was opened after this.
    pub opened_after: Timestamp,
    /// The tables whose players have a watch open on this engine.
    pub watched_here: Vec<SessionKey>,
    /// The tables that engines have reported as watched count if their last report was after this.
    pub reported_after: Timestamp,
    /// Tables at which the player with this tag has a seat are left out.
    pub player: Option<Hash>,
    /// So are these.
    pub skipped: Vec<SessionKey>,
}

#[async_trait]
pub trait Pools {
    /// The key and id of the oldest waiting table that the search finds. Its cost does not grow with
    /// the number of tables that are neither new nor watched.
    async fn oldest_table(&self, search: TableSearch) -> Result<Option<(SessionKey, String)>>;

    /// Creates a session as a table of the search's pool, and remembers its request. Returns `None`,
    /// and stores nothing, if the search finds a table or the request has taken a seat.
    async fn open_table(&self, search: TableSearch, new: NewSession) -> Result<Option<SessionKey>>;

    /// Adds a commit and remembers its request. It is also a conflict if the request has taken a seat.
    async fn take_seat(&self, append: Append, request: Hash) -> Result<WriteOutcome>;

    /// The id of the session in which a request has taken a seat.
    async fn found_by(&self, request: Hash) -> Result<Option<String>>;
}

/// When a new table is opened, in store time.
pub(crate) fn opened_at(new: &NewSession) -> Timestamp {
    Timestamp(new.head.time.0 + new.set_back)
}
