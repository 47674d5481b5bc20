//! The protocol between the engine and a worker. A frame is a length, a sequence number and a
//! MessagePack value.
//!
//! A worker first sends its [`Protections`](super::Protections) and a [`Handshake`]. It then sends
//! a [`Reply`] to each call, in order. Each side numbers its frames from 0, so that stray bytes
//! written by a library cannot cause one session's reply to be delivered to another.

use std::io;

use parlor_core::rules::{Answer, Description, RulesError};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) const HEADER_BYTES: usize = 8;
/// Enough for many frames, so that they share a system call.
pub(crate) const BUFFER_BYTES: usize = 64 * 1024;
/// More than the largest answer that the caps on a library's outputs allow.
const MAX_FRAME_BYTES: usize = 32 * 1024 * 1024;

/// The game's description, or the reason why the library does not load.
pub(crate) type Handshake = Result<Description, String>;
pub(crate) type Reply = Result<Answer, RulesError>;

pub(crate) fn encode(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut body = Vec::with_capacity(512);
    rmp_serde::encode::write_named(&mut body, value).map_err(io::Error::other)?;
    if body.len() > MAX_FRAME_BYTES {
        return Err(io::Error::other(format!("a message is over {MAX_FRAME_BYTES} bytes")));
    }
    Ok(body)
}

pub(crate) fn decode<T: DeserializeOwned>(body: &[u8]) -> io::Result<T> {
    // The decoder's own error is dropped, because it may quote a game's secrets from the body.
    rmp_serde::from_slice(body).map_err(|_| io::ErrorKind::InvalidData.into())
}

/// Numbers the frames that are sent in one direction.
#[derive(Default)]
pub(crate) struct FrameCounter(u32);

impl FrameCounter {
    pub(crate) fn append(&mut self, body: &[u8], output: &mut Vec<u8>) {
        let header = (body.len() as u64) << 32 | u64::from(self.take_number());
        output.extend_from_slice(&header.to_be_bytes());
        output.extend_from_slice(body);
    }

    /// Checks a header's sequence number, and returns the length of the body that follows it.
    pub(crate) fn accept(&mut self, header: [u8; HEADER_BYTES]) -> io::Result<usize> {
        let header = u64::from_be_bytes(header);
        let (length, number) = ((header >> 32) as usize, header as u32);
        if number != self.take_number() || length > MAX_FRAME_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(length)
    }

    fn take_number(&mut self) -> u32 {
        let number = self.0;
        self.0 = number.wrapping_add(1);
        number
    }
}
