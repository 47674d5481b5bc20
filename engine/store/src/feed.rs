//! The feed of a tenant's changed sessions, and the cursor that resumes it.

use parlor_core::digest::FieldHasher;

use super::Listed;

/// A page may be short, or even empty, and still not be the last.
#[derive(Clone, Debug)]
pub struct Changes {
    pub sessions: Vec<Changed>,
    pub cursor: Cursor,
    pub more: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changed {
    Listed(Listed),
    Deleted { id: String, tombstone: Vec<u8> },
}

/// A place in the feed, valid on any replica. An empty one is the beginning.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cursor(pub Vec<u8>);

/// A random number that tells one store's cursors from another's.
#[derive(Clone, Copy)]
pub(super) struct Identity(pub i64);

impl Identity {
    /// The numbers and a checksum. A cursor grants nothing, so it is not signed.
    pub fn cursor(self, place: &[i64]) -> Cursor {
        let mut bytes: Vec<u8> = place.iter().flat_map(|number| number.to_be_bytes()).collect();
        let fields = FieldHasher::new("cursor/1").with_fixed(self.0.to_be_bytes()).with(&bytes);
        bytes.extend(fields.finish::<8>());
        Cursor(bytes)
    }

    /// The numbers in one of this store's cursors; none for the beginning.
    pub fn place(self, cursor: &Cursor) -> Option<Vec<i64>> {
        let mut place: Vec<i64> =
            cursor.0.as_chunks().0.iter().map(|&bytes| i64::from_be_bytes(bytes)).collect();
        place.pop();
        (cursor.0.is_empty() || self.cursor(&place) == *cursor).then_some(place)
    }

    /// The place in a store that numbers its commits in order, and has reached `last`.
    pub fn number(self, cursor: &Cursor, last: i64) -> Option<i64> {
        match self.place(cursor)?[..] {
            [] => Some(0),
            [number] if (0..=last).contains(&number) => Some(number),
            _ => None,
        }
    }
}
