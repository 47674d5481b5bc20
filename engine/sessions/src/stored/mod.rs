//! What this crate writes to the store: commits, summaries and tombstones.
//!
//! Each is MessagePack with named fields. The names are part of the released format, so each is
//! spelled out in a `serde` attribute, and a new field needs a default.

mod commit;
mod reader;
mod summary;

pub(crate) use commit::{decode_commit, decode_log, encode_commit, head};
use parlor_core::error::{Reason, Result};
pub(crate) use reader::{LogReader, WholeLog};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use summary::{Summary, Tombstone};
pub(crate) use summary::{changed_listing, label_tag, listing, player_tag, tags};

/// Enough room for the commit of a move.
const USUAL_BYTES: usize = 192;

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    rmp_serde::encode::write_named(&mut bytes, value)
        .map_err(|error| Reason::EngineFault.because(format!("cannot encode a record: {error}")))?;
    Ok(bytes)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    // The decoder's own message is dropped, because it may quote a stored secret.
    rmp_serde::from_slice(bytes).map_err(|_| {
        Reason::StoreUnavailable
            .because("a stored record of this session is damaged, or from a newer engine")
    })
}
