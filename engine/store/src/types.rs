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
    pub turn_version: u64,
    /// When the first of the seats to move runs out of time.
    pub deadline: Option<Timestamp>,
    /// The seats that have an offer to answer.
    pub to_answer: Seats,
    /// `None` if only release 1 has written the head. Release 1 leaves it as it finds it.
    pub checksum: Option<u32>,
}

impl Head {
    /// Stands for a head that is missing or cannot be read. It fails its checksum.
    pub(super) const DAMAGED: Self = Self {
        version: 0,
        to_move: Seats::NONE,
        time: Timestamp(0),
        turn_version: 0,
        deadline: None,
        to_answer: Seats::NONE,
        checksum: Some(0),
    };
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
/// A player who has left keeps a tag with no seats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Its time is also that of the session's creation.
    pub head: Head,
    /// A session has one until it ends.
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
    /// The tags that are new or have other seats. If the commit ends the session, it is all of them.
    pub tags: Vec<Tag>,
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
    /// All the session's tags.
    pub tags: Vec<Tag>,
    pub tombstone: Vec<u8>,
    pub purge_at: Timestamp,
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
