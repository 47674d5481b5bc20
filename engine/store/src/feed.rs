//! The feed of a tenant's changed sessions, and the cursor that resumes it.

use parlor_core::digest::FieldHasher;

use super::SessionRow;

/// A page ends with the session that brings its summaries to this many bytes. A follower that does not
/// read holds one page.
pub(crate) const PAGE_BYTES: usize = 64 * 1024;

/// One page of the feed. It may be short, or even empty, and still not be the last.
#[derive(Clone, Debug)]
pub struct FeedPage {
    pub sessions: Vec<FeedEntry>,
    pub cursor: Cursor,
    pub more: bool,
}

/// A session in the feed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FeedEntry {
    Listed(SessionRow),
    Deleted { id: String, tombstone: Vec<u8> },
}

impl FeedEntry {
    pub(crate) fn stored_bytes(&self) -> usize {
        match self {
            Self::Listed(row) => row.summary.len(),
            Self::Deleted { tombstone, .. } => tombstone.len(),
        }
    }
}

/// Takes numbered entries until the page is full. If it is, this also returns the last one's number.
pub(crate) fn fill_page<E>(
    entries: impl Iterator<Item = Result<(i64, FeedEntry), E>>,
    limit: usize,
) -> Result<(Vec<FeedEntry>, Option<i64>), E> {
    let (mut page, mut bytes) = (Vec::new(), 0);
    for entry in entries {
        let (number, entry) = entry?;
        bytes += page.push_mut(entry).stored_bytes();
        if page.len() >= limit || bytes >= PAGE_BYTES {
            return Ok((page, Some(number)));
        }
    }
    Ok((page, None))
}

#[derive(Clone, Debug)]
pub struct ChangedTenants {
    pub tenants: Vec<String>,
    pub cursor: Cursor,
}

/// A position in the feed, valid on any replica. An empty cursor means the beginning.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cursor(pub Vec<u8>);

/// A random number that tells one store's cursors from another's.
#[derive(Clone, Copy)]
pub(super) struct StoreIdentity(pub i64);

impl StoreIdentity {
    /// Encodes a position as its numbers and a checksum. A cursor grants no access, so it is not
    /// signed.
    pub(crate) fn cursor(self, position: &[i64]) -> Cursor {
        let mut bytes: Vec<u8> = position.iter().flat_map(|number| number.to_be_bytes()).collect();
        let fields = FieldHasher::new("cursor/1").with_fixed(self.0.to_be_bytes()).with(&bytes);
        bytes.extend(fields.finish::<8>());
        Cursor(bytes)
    }

    /// Decodes a cursor. The position is empty at the beginning of the feed. `None` if the cursor
    /// is damaged or from another store.
    pub(crate) fn position(self, cursor: &Cursor) -> Option<Vec<i64>> {
        let mut position: Vec<i64> =
            cursor.0.as_chunks().0.iter().map(|&bytes| i64::from_be_bytes(bytes)).collect();
        position.pop();
        (cursor.0.is_empty() || self.cursor(&position) == *cursor).then_some(position)
    }

    /// Decodes a cursor of a store whose positions are single commit numbers, up to `last`.
    pub(crate) fn commit_number(self, cursor: &Cursor, last: i64) -> Option<i64> {
        match self.position(cursor)?[..] {
            [] => Some(0),
            [number] if (0..=last).contains(&number) => Some(number),
            _ => None,
        }
    }
}
