//! What goes into a store, and what comes out.
//!
//! SQLite's intake stores the types that are `Serialize`, so a new field goes last, with a default.

use std::sync::Arc;

use parlor_core::referee::Status;
use parlor_core::registry::RulesId;
use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;
use serde::{Deserialize, Serialize};

/// Rises with each new session, and is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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

impl Written {
    pub(super) fn when(stored: bool) -> Self {
        if stored { Self::Stored } else { Self::Conflict }
    }
}

/// What changes with every commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub version: u64,
    pub to_move: Seats,
    pub time: Timestamp,
}

/// What a list shows, and changes seldom.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    pub status: Status,
    #[serde(with = "serde_bytes")]
    pub summary: Vec<u8>,
}

impl Listing {
    /// When the session ended, if a commit with this head leaves it so.
    pub(super) fn ended(&self, head: Head) -> Option<Timestamp> {
        self.status.has_ended().then_some(head.time)
    }
}

/// A label, or a player with the seats that they hold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tag {
    #[serde(with = "serde_bytes")]
    pub hash: Hash,
    pub seats: Seats,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewSession {
    pub id: String,
    pub tenant: String,
    #[serde(with = "serde_bytes")]
    pub request: Option<Hash>,
    pub game: String,
    pub rules_version: u32,
    pub public: bool,
    pub tags: Vec<Tag>,
    pub listing: Listing,
    pub head: Head,
    pub due: Option<Timestamp>,
    #[serde(with = "serde_bytes")]
    pub commit: Vec<u8>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Append {
    pub key: SessionKey,
    pub expected_version: u64,
    pub head: Head,
    /// If it changed.
    pub listing: Option<Listing>,
    /// The session is due no later than this: an earlier time stays, so that an ordinary move
    /// leaves the index alone. `None` clears it.
    pub due: Option<Timestamp>,
    #[serde(with = "serde_bytes")]
    pub commit: Vec<u8>,
}

impl Append {
    /// The session's due time after this commit.
    pub(super) fn due_after(&self, before: Option<Timestamp>) -> Option<Timestamp> {
        self.due.map(|due| due.min(before.unwrap_or(due)))
    }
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
    pub public_only: bool,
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

/// A time during which no engine with these rules could reach the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outage {
    /// Rises with each outage, from 1.
    pub number: i64,
    pub rules: RulesId,
    pub from: Timestamp,
    pub to: Timestamp,
}

/// A reason to read the log. Hints may be lost, late or repeated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notification {
    /// Another engine took these sessions to these versions. A deletion counts as `u64::MAX`.
    Changed(Arc<[(SessionKey, u64)]>),
    /// Any session may have changed.
    Missed,
}
