//! Reads requests, and refuses one that is too large as soon as its length is known.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use http_body::{Body as _, Frame};
use tonic::Status;
use tonic::body::Body;

use crate::admission::Permit;
use crate::error::{Reason, Result};

/// Each message follows a flag and four bytes of length.
const PREFIX_BYTES: usize = 5;
/// A request that trickles in would keep its place among the calls in flight.
const ARRIVAL_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub enum SizeLimit {
    Setting(usize),
    Fixed(usize),
}

pub enum RequestBody {
    Whole(Option<Bytes>),
    Stream(Body, Framing, Permit),
}

impl RequestBody {
    pub fn stream(body: Body, max_bytes: SizeLimit, permit: &Permit) -> Self {
        Self::Stream(body, Framing::new(max_bytes), permit.for_bytes_only())
    }

    /// Waits for a call's only message, so that its handler never depends on the client.
    pub async fn whole(
        mut body: Body,
        max_bytes: SizeLimit,
        permit: &mut Permit,
    ) -> Result<Self, Status> {
        let mut framing = Framing::new(max_bytes);
        let (mut first, mut joined) = (Bytes::new(), BytesMut::new());
        let mut messages = 0;
        let mut announce = |length| {
            messages += 1;
            if messages > 1 {
                return Err(Reason::InvalidField.because("this call takes one message"));
            }
            permit.hold(length)
        };
        let read = poll_fn(|context| {
            while let Some(frame) = ready!(Pin::new(&mut body).poll_frame(context)) {
                let Ok(chunk) = frame?.into_data() else { continue };
                framing.follow(&chunk, &mut announce)?;
                // Most messages come in one piece, which is not copied.
                if first.is_empty() && joined.is_empty() {
                    first = chunk;
                } else if !chunk.is_empty() {
                    joined.extend_from_slice(&std::mem::take(&mut first));
                    joined.extend_from_slice(&chunk);
                }
            }
            Poll::Ready(Ok::<_, Status>(()))
        });
        tokio::time::timeout(ARRIVAL_TIMEOUT, read).await.map_err(|_| {
            Reason::LimitExceeded.because("the request took more than a minute to arrive")
        })??;
        Ok(Self::Whole(Some(if joined.is_empty() { first } else { joined.freeze() })))
    }
}

impl http_body::Body for RequestBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        match self.get_mut() {
            Self::Whole(message) => Poll::Ready(message.take().map(Frame::data).map(Ok)),
            Self::Stream(body, framing, permit) => {
                let frame = ready!(Pin::new(body).poll_frame(context)?);
                if let Some(chunk) = frame.as_ref().and_then(Frame::data_ref) {
                    framing.follow(chunk, |length| {
                        permit.release_bytes();
                        permit.hold(length)
                    })?;
                    if framing.message_left == 0 {
                        permit.release_bytes();
                    }
                }
                Poll::Ready(frame.map(Ok))
            }
        }
    }
}

/// Finds each message's length in bytes that may be cut anywhere.
pub struct Framing {
    max_bytes: SizeLimit,
    prefix: [u8; PREFIX_BYTES],
    prefix_seen: usize,
    message_left: usize,
}

impl Framing {
    fn new(max_bytes: SizeLimit) -> Self {
        Self { max_bytes, prefix: [0; PREFIX_BYTES], prefix_seen: 0, message_left: 0 }
    }

    fn follow(
        &mut self,
        mut chunk: &[u8],
        mut announce: impl FnMut(usize) -> Result<()>,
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
                let (limit, source) = match self.max_bytes {
                    SizeLimit::Setting(limit) => (limit, "(max_message_bytes)"),
                    SizeLimit::Fixed(limit) => (limit, "for this call"),
                };
                if length > limit {
                    return Err(Reason::LimitExceeded.because(format!(
                        "the request is {length} bytes, and the limit is {limit} {source}"
                    )));
                }
                announce(length)?;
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
                framing.follow(chunk, |length| {
                    lengths.push(length);
                    Ok(())
                })
            });
            assert_eq!(lengths, [0, 300, 1, 0]);
            assert!(outcome.unwrap_err().message.starts_with("the request is 301 bytes"));
        }
    }
}
