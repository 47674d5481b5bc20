//! What a session counts for in its tenant's quota.
//!
//! Each commit adds its size to `heads.bytes`. That is copied to `sessions.bytes` only when the
//! summary or a snapshot is written, and triggers keep each tenant's total from there. So an ordinary
//! move writes no further row.

use crate::NewSession;

/// Roughly what the rows and index entries take, beyond the records in them.
const SESSION_OVERHEAD: u64 = 480;
pub(crate) const TAG_OVERHEAD: u64 = 128;
const COMMIT_OVERHEAD: u64 = 48;

pub(crate) fn commit_bytes(data: &[u8]) -> u64 {
    data.len() as u64 + COMMIT_OVERHEAD
}

impl NewSession {
    pub fn stored_bytes(&self) -> u64 {
        self.bytes_without_summary() + self.listing.summary.len() as u64
    }

    pub(crate) fn bytes_without_summary(&self) -> u64 {
        let commits = self.earlier_commits.iter().map(|(_, data)| data).chain([&self.commit]);
        let log: u64 = commits.map(|data| commit_bytes(data)).sum();
        SESSION_OVERHEAD + TAG_OVERHEAD * self.tags.len() as u64 + log
    }
}
