//! Inflates compressed messages.

use std::io::Read;

use bytes::Bytes;
use flate2::bufread::GzDecoder;
use http::{HeaderMap, HeaderValue};
use parlor_core::error::{Reason, Result};
use tonic::Status;

/// A larger message is inflated on another thread.
const MAX_INLINE_BYTES: usize = 32 * 1024;

/// Returns whether the call's messages may be compressed, and hides that from tonic.
pub fn take_encoding(headers: &mut HeaderMap) -> Result<bool, Status> {
    match headers.remove("grpc-encoding").as_ref().map(HeaderValue::as_bytes) {
        None | Some(b"identity") => Ok(false),
        Some(b"gzip") => Ok(true),
        Some(_) => {
            let mut status = Status::unimplemented("requests can be compressed only with gzip");
            let accepted = tonic::metadata::MetadataValue::from_static("gzip,identity");
            status.metadata_mut().insert("grpc-accept-encoding", accepted);
            Err(status)
        }
    }
}

/// The size that the last four bytes state. So the limits are checked before any work is done.
pub fn stated_size(compressed: &[u8]) -> usize {
    compressed.last_chunk().map_or(0, |&size| u32::from_le_bytes(size) as usize)
}

/// Never inflates more than the stated size.
pub async fn inflate(compressed: Bytes) -> Result<Bytes> {
    let size = stated_size(&compressed);
    let is_small = size.max(compressed.len()) <= MAX_INLINE_BYTES;
    let inflate = move || {
        let mut inflated = Vec::with_capacity(size + 1);
        let read = GzDecoder::new(&compressed[..]).take(size as u64 + 1).read_to_end(&mut inflated);
        read.is_ok_and(|read| read == size).then_some(inflated)
    };
    let inflated = match is_small {
        true => inflate(),
        false => tokio::task::spawn_blocking(inflate).await.ok().flatten(),
    };
    inflated
        .map(Bytes::from)
        .ok_or_else(|| Reason::InvalidField.because("the request is not valid gzip"))
}
