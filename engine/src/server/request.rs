//! Reads requests, and refuses one that is too large as soon as its length is known.

use std::time::Duration;

use axum::body::Body;
use futures_util::StreamExt;
use parlor_core::error::{Limit, Reason, Result};
use tonic::Status;

use crate::admission::Permit;
use crate::api::ApiError;

/// Each message follows a flag and four bytes of length.
const PREFIX_BYTES: usize = 5;
/// Without this, a request that arrives very slowly would keep its permit for ever.
const ARRIVAL_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub enum SizeLimit {
    Setting(usize),
    Fixed(usize),
}

impl SizeLimit {
    fn check(self, length: usize) -> Result<()> {
        let why = |limit| format!("the request is {length} bytes, and the limit is {limit}");
        match self {
            Self::Setting(limit) if length > limit => {
                Err(Reason::LimitExceeded.because(why(limit)).with_limit(Limit::MessageBytes))
            }
            Self::Fixed(limit) if length > limit => {
                Err(Reason::LimitExceeded.because(why(limit) + " for this call"))
            }
            Self::Setting(_) | Self::Fixed(_) => Ok(()),
        }
    }
}

/// Waits for a call's only message, so that its handler never has to wait for the client.
pub async fn read_whole(body: Body, limit: SizeLimit, permit: &Permit) -> Result<Body, Status> {
    let (mut chunks, mut framing) = (body.into_data_stream(), Framing::new(limit));
    let mut messages = 0;
    let mut on_message = |length| {
        messages += 1;
        if messages > 1 {
            return Err(Reason::InvalidField.because("this call takes one message"));
        }
        permit.reserve_bytes(length)
    };
    let read = async {
        let mut whole = Vec::new();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|error| Status::from_error(error.into()))?;
            framing.scan(&chunk, &mut on_message).map_err(ApiError)?;
            whole.extend_from_slice(&chunk);
        }
        Ok(Body::from(whole))
    };
    tokio::time::timeout(ARRIVAL_TIMEOUT, read).await.map_err(|_| {
        ApiError(Reason::LimitExceeded.because("the request took more than a minute to arrive"))
    })?
}

/// Passes a stream's messages on. Each counts among the bytes in flight until all of it has arrived.
pub fn limit_stream(body: Body, limit: SizeLimit, permit: &Permit) -> Body {
    let (mut framing, permit) = (Framing::new(limit), permit.for_bytes_only());
    Body::from_stream(body.into_data_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| Status::from_error(error.into()))?;
        let on_message = |length| {
            permit.release_bytes();
            permit.reserve_bytes(length)
        };
        framing.scan(&chunk, on_message).map_err(ApiError)?;
        if framing.message_left == 0 {
            permit.release_bytes();
        }
        Ok::<_, Status>(chunk)
    }))
}

/// Finds each message's length in bytes that may be cut anywhere.
struct Framing {
    limit: SizeLimit,
    prefix: [u8; PREFIX_BYTES],
    prefix_seen: usize,
    message_left: usize,
}

impl Framing {
    fn new(limit: SizeLimit) -> Self {
        Self { limit, prefix: [0; PREFIX_BYTES], prefix_seen: 0, message_left: 0 }
    }

    /// Calls `on_message` with the length of each message that begins in this chunk.
    fn scan(
        &mut self,
        mut chunk: &[u8],
        mut on_message: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        loop {
            let skipped = self.message_left.min(chunk.len());
            self.message_left -= skipped;
            let Some((&byte, rest)) = chunk[skipped..].split_first() else { return Ok(()) };
            chunk = rest;
            self.prefix[self.prefix_seen] = byte;
            self.prefix_seen = (self.prefix_seen + 1) % PREFIX_BYTES;
            if self.prefix_seen == 0 {
                let [_, length @ ..] = self.prefix;
                let length = u32::from_be_bytes(length) as usize;
                self.limit.check(length)?;
                on_message(length)?;
                self.message_left = length;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_found_wherever_the_bytes_are_cut() {
        let message =
            |length: u32| [&[0][..], &length.to_be_bytes(), &vec![9; length as usize]].concat();
        let bytes = [0, 300, 1, 0, 301].map(message).concat();
        for size in 1..=bytes.len() {
            let (mut framing, mut lengths) = (Framing::new(SizeLimit::Setting(300)), Vec::new());
            let outcome = bytes.chunks(size).try_for_each(|chunk| {
                framing.scan(chunk, |length| {
                    lengths.push(length);
                    Ok(())
                })
            });
            assert_eq!(lengths, [0, 300, 1, 0]);
            assert!(outcome.unwrap_err().message.starts_with("the request is 301 bytes"));
        }
    }
}
