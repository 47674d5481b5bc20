//! Sessions that release 1 has written. They lack some of what lists need, which only their logs can
//! give.

use parlor_core::time::Timestamp;

use crate::{Head, Listing, Revision, SessionKey, Tag};

#[derive(Clone, Debug)]
pub struct OutdatedSession {
    pub tenant: String,
    pub key: SessionKey,
    pub id: String,
    /// 0 if its head is lost.
    pub version: u64,
    pub revision: Revision,
}

/// Completes an outdated session. It does nothing if the session has another version or revision by now.
#[derive(Clone, Debug)]
pub struct Backfill {
    pub session: OutdatedSession,
    /// `None` if the log is damaged. The session is then left as it is, and not asked for again.
    pub values: Option<BackfillValues>,
}

#[derive(Clone, Debug)]
pub struct BackfillValues {
    pub created: Timestamp,
    pub head: Head,
    pub listing: Listing,
    pub tags: Vec<Tag>,
}
