//! The checksum that ends each stored record.
//!
//! It follows the MessagePack, where release 1 does not look. So release 1 reads such a record, and
//! when it rewrites one it leaves no stale checksum behind.

use crc32fast::Hasher;

/// Ends a record that has a checksum. MessagePack never uses the byte C1, and nor does UTF-8.
const MARKER: &[u8; 8] = b"\xC1crc32\xC1\xC1";

/// A CRC-32 over what a record belongs to and then its bytes, so that it is wrong anywhere else.
pub(crate) struct Checksum(Hasher);

impl Checksum {
    pub(crate) fn new(kind: &str, owner: &str, numbers: &[i64]) -> Self {
        // One update is much quicker than many short ones.
        let mut place = Vec::with_capacity(128);
        [kind, "/", owner].iter().for_each(|text| place.extend(text.as_bytes()));
        numbers.iter().for_each(|number| place.extend(number.to_be_bytes()));
        let mut hasher = Hasher::new();
        hasher.update(&place);
        Self(hasher)
    }

    pub(crate) fn of(mut self, bytes: &[u8]) -> u32 {
        self.0.update(bytes);
        self.0.finalize()
    }

    pub(super) fn append_to(self, record: &mut Vec<u8>) {
        record.extend(self.of(record).to_be_bytes());
        record.extend(MARKER);
    }

    /// Splits the record from its checksum. `None` if that is wrong.
    pub(super) fn verify(self, stored: &[u8]) -> Option<Verified<'_>> {
        let Some(rest) = stored.strip_suffix(MARKER) else { return Some(Verified::Absent(stored)) };
        let (record, checksum) = rest.split_last_chunk()?;
        (self.of(record) == u32::from_be_bytes(*checksum)).then_some(Verified::Right(record))
    }
}

pub(super) enum Verified<'a> {
    Right(&'a [u8]),
    /// Release 1 wrote the record, or else the marker is damaged and bytes will be left over.
    Absent(&'a [u8]),
}

pub(crate) fn has_checksum(stored: &[u8]) -> bool {
    stored.ends_with(MARKER)
}
