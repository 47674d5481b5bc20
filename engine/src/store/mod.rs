//! Where sessions are kept. A store holds each session's log as opaque commits, with just
//! enough beside it to find and list them.
//!
//! One rule decides every race: a commit is stored whole or not at all, and only if its
//! session still exists with the head that the commit was judged against.

mod location;
mod memory;
mod sqlite;

use async_trait::async_trait;

pub use location::Location;
pub use memory::MemoryStore;
pub use sqlite::SqliteStore;

use crate::referee::Status;
use crate::rules::Seats;
use crate::time::Timestamp;

/// A write that fails may still have been stored.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

pub type Result<T> = std::result::Result<T, StoreError>;

/// A write returns only once it is durable, and a read shows nothing that is not.
#[async_trait]
pub trait Store: Send + Sync {
    /// Stores a session with its first commit. Returns `None`, and stores nothing, if its id or
    /// request is taken.
    async fn create(&self, session: NewSession) -> Result<Option<SessionKey>>;

    async fn append(&self, append: Append) -> Result<Written>;

    /// Erases a session's log, and leaves a tombstone under its id and request.
    async fn delete(&self, deletion: Deletion) -> Result<Written>;

    /// Removes the tombstones that are due by `now`.
    async fn purge(&self, now: Timestamp) -> Result<()>;

    async fn read(&self, id: &str) -> Result<Stored>;

    /// The id of the session that a request created.
    async fn created_by(&self, request: Hash) -> Result<Option<String>>;

    /// The public sessions that match, newest first.
    async fn list(&self, query: Query) -> Result<Vec<Listed>>;

    /// Finishes the writes under way. Later ones fail.
    async fn close(&self);
}

/// Rises with each new session, and is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionKey(pub i64);

/// Stands for a request id, a label or a player, so that none is stored in an index as text.
pub type Hash = [u8; 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Written {
    Stored,
    /// The session is gone, or its head is not the expected one.
    Conflict,
}

/// What changes with every commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head {
    pub version: u64,
    pub to_move: Seats,
    pub time: Timestamp,
}

/// What a list shows, and changes seldom.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub status: Status,
    pub summary: Vec<u8>,
}

/// A label, or a player with the seats that they hold.
#[derive(Clone, Copy, Debug)]
pub struct Tag {
    pub hash: Hash,
    pub seats: Seats,
}

#[derive(Clone, Debug)]
pub struct NewSession {
    pub id: String,
    pub tenant: String,
    pub request: Option<Hash>,
    pub game: String,
    pub rules_version: u32,
    pub public: bool,
    pub tags: Vec<Tag>,
    pub listing: Listing,
    pub head: Head,
    pub commit: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Append {
    pub key: SessionKey,
    pub expected_version: u64,
    pub head: Head,
    /// If it changed.
    pub listing: Option<Listing>,
    pub commit: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Deletion {
    pub key: SessionKey,
    pub expected_version: u64,
    /// Those that the session was created with.
    pub tags: Vec<Tag>,
    pub tombstone: Vec<u8>,
    pub purge_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stored {
    Missing,
    Deleted { tombstone: Vec<u8> },
    Log { key: SessionKey, commits: Vec<Vec<u8>> },
}

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub tenant: String,
    pub game: Option<String>,
    pub status: Option<Status>,
    pub tags: Vec<TagFilter>,
    pub before: Option<SessionKey>,
    pub limit: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct TagFilter {
    pub hash: Hash,
    /// Whether one of the tag's seats must be to move.
    pub to_move: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub key: SessionKey,
    pub head: Head,
    pub summary: Vec<u8>,
}
