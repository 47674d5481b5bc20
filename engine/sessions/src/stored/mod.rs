//! What this crate writes to the store: commits, heads, summaries, tombstones and snapshots.
//!
//! Each is MessagePack with named fields, followed by a checksum. The names are part of the released
//! format, so each is spelled out in a `serde` attribute, and a new field needs a default.

mod checksum;
mod commit;
pub(crate) mod snapshot;
mod summary;
mod tombstone;

pub(crate) use checksum::has_checksum;
use checksum::{Checksum, Verified};
pub(crate) use commit::{
    LogId, decode_commit, encode_commit, head, head_checksum, receipt_of, rewrite_commit,
};
use parlor_core::error::{Reason, Refusal, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use summary::Summary;
pub(crate) use summary::{
    changed_listing, changed_tags, first_tags, label_tag, listing, player_tag, tags,
};
pub(crate) use tombstone::Details;
pub use tombstone::Tombstone;

/// Enough room for the commit of a move.
const USUAL_BYTES: usize = 208;

fn encode(value: &impl Serialize, checksum: Checksum) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    write(&mut bytes, value)?;
    checksum.append_to(&mut bytes);
    Ok(bytes)
}

fn write(bytes: &mut Vec<u8>, value: &impl Serialize) -> Result<()> {
    rmp_serde::encode::write_named(bytes, value)
        .map_err(|error| Reason::EngineFault.because(format!("cannot encode a record: {error}")))
}

/// The bytes by which a record names this player. They can be searched for even in a damaged one.
pub(crate) fn encoded_player_id(player_id: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(&mut bytes, &"player_id")?;
    write(&mut bytes, &player_id).map(|()| bytes)
}

/// `what` names the record in a refusal. The decoder's own message is dropped, because it may quote
/// a stored secret.
fn decode<T: DeserializeOwned>(
    stored: &[u8],
    checksum: Checksum,
    what: impl Fn() -> String,
) -> Result<T> {
    match checksum.verify(stored) {
        // Another replica may be able to read this one, so the caller may try again.
        Some(Verified::Right(record)) => rmp_serde::from_slice(record).map_err(|_| {
            Reason::StoreUnavailable
                .because(format!("a newer engine stored the session's {}", what()))
        }),
        Some(Verified::Absent(mut record)) => {
            let decoded = rmp_serde::from_read(&mut record).ok();
            decoded.filter(|_| record.is_empty()).ok_or_else(|| damaged(&what()))
        }
        None => Err(damaged(&what())),
    }
}

pub(crate) fn damaged(what: &str) -> Refusal {
    Reason::DataLoss.because(format!("the session's stored {what} is damaged"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_flipped_bit_and_any_other_place_is_damage() {
        let place = |id, version| Checksum::new("commit", id, &[version]);
        let read = |bytes: &[u8], place| decode::<(String, u64)>(bytes, place, String::new);
        let stored = encode(&("a move", 300), place("a", 7)).unwrap();
        assert_eq!(read(&stored, place("a", 7)), Ok(("a move".into(), 300)));
        for bit in 0..stored.len() * 8 {
            let mut flipped = stored.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(read(&flipped, place("a", 7)).unwrap_err().reason, Reason::DataLoss);
        }
        for elsewhere in [place("b", 7), place("a", 8)] {
            assert_eq!(read(&stored, elsewhere).unwrap_err().reason, Reason::DataLoss);
        }
    }
}
