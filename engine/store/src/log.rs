//! A session's log as it is read: its commits, and the snapshots that divide a long one into
//! segments.

use crate::{Hash, Revision, SessionKey, SessionRow};

/// A segment is read with at most this many commits, its last ones. Only a log that lacks its
/// snapshots has a longer one.
pub const MAX_SEGMENT_COMMITS: usize = 2048;

/// What the store holds under a session's id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadOutcome {
    Missing,
    Deleted { tombstone: Vec<u8> },
    Found(Box<FoundSession>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundSession {
    /// If the session has lost its head, the head's version is 0.
    pub row: SessionRow,
    pub tenant: String,
    pub set_back: i64,
    /// The rest is of this revision, or of a later one.
    pub revision: Revision,
    /// The last snapshot, and the commits after it.
    pub tail: Segment,
}

/// The commits between two snapshots, with the earlier of the two.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Segment {
    /// `None` at the start of the log.
    pub snapshot: Option<Snapshot>,
    /// In order. If the log is damaged, the earlier ones may be missing.
    pub commits: Vec<Commit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    /// The session's version after it.
    pub version: u64,
    pub link: CommitLink,
    pub data: Vec<u8>,
}

/// Where the store keeps a commit. A log is read backwards from such a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommitLink(pub(crate) i64);

/// A session's state after one of its commits. The log can always make it again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub version: u64,
    pub data: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct NewSnapshots {
    pub key: SessionKey,
    pub revision: Revision,
    /// Each with the commit that it follows. `None` stands for the session's last commit, and that
    /// snapshot is left out unless the session is still at its version.
    pub snapshots: Vec<(Snapshot, Option<CommitLink>)>,
    /// The requests of the commits since the previous snapshot, each with its commit's version.
    pub requests: Vec<(Hash, u64)>,
    /// Whether to drop all the session's other snapshots.
    pub replace_all: bool,
}
