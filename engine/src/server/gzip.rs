//! Inflates compressed messages.

use std::io::Read;

use bytes::Bytes;
use flate2::bufread::GzDecoder;
use http::header::CONTENT_ENCODING;
use http::{HeaderMap, HeaderValue};
use parlor_core::error::{Reason, Refusal, Result};
use tonic::Status;

use super::protocol::Protocol;

/// A larger message is inflated on another thread.
const MAX_INLINE_BYTES: usize = 32 * 1024;
const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Returns whether the call's messages may be compressed, and hides that from tonic.
pub fn take_encoding(headers: &mut HeaderMap, protocol: Protocol) -> Result<bool, Status> {
    let of_grpc = headers.remove("grpc-encoding");
    let encoding = match protocol {
        Protocol::Grpc => of_grpc,
        Protocol::Enveloped(_) => headers.remove("connect-content-encoding"),
        Protocol::Plain(_) => headers.remove(CONTENT_ENCODING),
    };
    match encoding.as_ref().map(HeaderValue::as_bytes) {
        None | Some(b"identity") => Ok(false),
        Some(name) if name.eq_ignore_ascii_case(b"gzip") => Ok(true),
        Some(_) => {
            let mut status = Status::unimplemented("requests can be compressed only with gzip");
            let accepted = tonic::metadata::MetadataValue::from_static("gzip,identity");
            status.metadata_mut().insert("grpc-accept-encoding", accepted);
            Err(status)
        }
    }
}

/// The size that the last four bytes state. So the limits are checked before any work is done.
pub fn stated_size(compressed: &[u8]) -> Result<usize> {
    let size = compressed.strip_prefix(&MAGIC).and_then(<[u8]>::last_chunk).ok_or_else(not_gzip)?;
    Ok(u32::from_le_bytes(*size) as usize)
}

/// Never inflates more than the stated size.
pub async fn inflate(compressed: Bytes, size: usize) -> Result<Bytes> {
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
    inflated.map(Bytes::from).ok_or_else(not_gzip)
}

fn not_gzip() -> Refusal {
    Reason::InvalidField.because("the request is not valid gzip")
}
