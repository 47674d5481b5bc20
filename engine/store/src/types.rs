//! What goes into a store, and what comes out.

use std::sync::Arc;

use parlor_core::referee::Status;
use parlor_core::registry::RulesId;
use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;

/// A session's number within the store. It increases with each new session, and is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionKey(pub i64);

/// How often a session's log has been rewritten to erase a player. A write names the revision that
/// it was made from, so that an engine with an older copy cannot bring back what was erased.
pub type Revision = u32;

/// The hash of a request id, a label or a player id. Indexes hold this in place of the text.
pub type Hash = [u8; 16];

/// The result of a write that expects the session to be at some version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum WriteOutcome {
    Stored,
    /// Nothing was stored, because the session is deleted or is not at the expected version and
    /// revision.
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
    /// In the session's own time, which is store time less its `set_back`.
    pub time: Timestamp,
    /// `None` if only release 1 has written the head. Release 1 leaves it as it finds it.
    pub checksum: Option<u32>,
}

/// The part of a session that lists show, and that seldom changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub status: Status,
    pub summary: Vec<u8>,
}

impl Listing {
    /// When the session ended, if it has, in its own time, given the head of the commit that set this listing.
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

/// A session to create, with its first commits.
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
    /// The store's `set_back` when the session was created.
    pub set_back: i64,
    /// The session whose players it copies. It is stored only if that still has this revision.
    pub copied_from: Option<(SessionKey, Revision)>,
    /// Commits that come before `commit`, each with its version. Only a long import has any.
    pub earlier_commits: Vec<(u64, Vec<u8>)>,
    /// The commit that ends at the head's version.
    pub commit: Vec<u8>,
}

/// A commit to add to a session's log.
#[derive(Clone, Debug)]
pub struct Append {
    pub key: SessionKey,
    pub expected_version: u64,
    pub revision: Revision,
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
    /// `None` for a damaged session, whose head cannot be trusted. The store then searches for its
    /// commits. In a large store, that goes on during later purges.
    pub expected_version: Option<u64>,
    /// It is checked only along with a version.
    pub revision: Revision,
    /// The tags that the session was created with.
    pub tags: Vec<Tag>,
    pub tombstone: Vec<u8>,
    pub purge_at: Timestamp,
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
    /// The list also ends with the session that brings its summaries to this many bytes.
    pub max_bytes: usize,
}

impl Query {
    /// Takes a row out of the limits. Returns false if the list was already full.
    pub(super) fn make_room_for(&mut self, row: &SessionRow) -> bool {
        let has_room = self.limit > 0 && self.max_bytes > 0;
        self.limit = self.limit.saturating_sub(1);
        self.max_bytes = self.max_bytes.saturating_sub(row.summary.len());
        has_room
    }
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
    pub id: String,
    pub head: Head,
    pub summary: Vec<u8>,
}

/// A time during which no engine with these rules could reach the store, in store time.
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
    /// The engine has connected again. Any session may have changed, and after a failover it may even
    /// have lost events.
    Missed,
}
