//! What goes into a store, and what comes out.

use std::sync::Arc;

use parlor_core::referee::Status;
use parlor_core::registry::RulesId;
use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;

/// A session's number within the store. It increases with each new session, and is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionKey(pub i64);

/// The hash of a request id, a label or a player id. Indexes hold this in place of the text.
pub type Hash = [u8; 16];

/// The result of a write that expects the session to be at some version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum WriteOutcome {
    Stored,
    /// Nothing was stored, because the session is deleted or is not at the expected version.
    Conflict,
}

impl WriteOutcome {
    pub(super) fn stored_if(stored: bool) -> Self {
        if stored { Self::Stored } else { Self::Conflict }
    }
}

/// The part of a session's stored state that changes with every commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head {
    pub version: u64,
    pub to_move: Seats,
    pub time: Timestamp,
}

/// The part of a session that lists show, and that seldom changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub status: Status,
    pub summary: Vec<u8>,
}

impl Listing {
    /// When the session ended, if it has, given the head of the commit that set this listing.
    pub(super) fn ended(&self, head: Head) -> Option<Timestamp> {
        self.status.has_ended().then_some(head.time)
    }
}

/// Something that sessions can be listed by: a label, or a player with the seats that they hold.
#[derive(Clone, Copy, Debug)]
pub struct Tag {
    pub hash: Hash,
    pub seats: Seats,
}

/// A session to create, with its first commit.
#[derive(Clone, Debug)]
pub struct NewSession {
    pub id: String,
    pub tenant: String,
    /// The hash of the request that creates the session, by which a retry finds it.
    pub request: Option<Hash>,
    pub game: String,
    pub rules_version: u32,
    pub public: bool,
    pub tags: Vec<Tag>,
    pub listing: Listing,
    pub head: Head,
    pub due: Option<Timestamp>,
    pub commit: Vec<u8>,
}

/// A commit to add to a session's log.
#[derive(Clone, Debug)]
pub struct Append {
    pub key: SessionKey,
    pub expected_version: u64,
    pub head: Head,
    /// The new listing, or `None` if it has not changed.
    pub listing: Option<Listing>,
    /// The latest time at which the session's timer may be due. An earlier stored time is kept, so
    /// that an ordinary move does not have to update the index. `None` clears the timer.
    pub due: Option<Timestamp>,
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
    /// The tags that the session was created with.
    pub tags: Vec<Tag>,
    pub tombstone: Vec<u8>,
    pub purge_at: Timestamp,
}

/// What the store holds under a session's id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadOutcome {
    Missing,
    Deleted { tombstone: Vec<u8> },
    Log { key: SessionKey, commits: Vec<Vec<u8>> },
}

/// The filters and the page of a list of sessions.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub tenant: String,
    pub public_only: bool,
    pub game: Option<String>,
    pub status: Option<Status>,
    pub tags: Vec<TagFilter>,
    /// Only sessions with a lower key are listed. This is how the next page is asked for.
    pub before: Option<SessionKey>,
    pub limit: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct TagFilter {
    pub hash: Hash,
    /// Whether one of the tag's seats must be to move.
    pub to_move: bool,
}

/// A session as a list or the feed returns it, without its log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionRow {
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

/// Tells an engine that sessions may have changed, so that it reads their logs. Notifications may
/// be lost, late or repeated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notification {
    /// Another engine took these sessions to these versions. A deletion counts as `u64::MAX`.
    Changed(Arc<[(SessionKey, u64)]>),
    /// Notifications may have been lost, so any session may have changed.
    Missed,
}
