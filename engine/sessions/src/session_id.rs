//! The id of a session.

use std::ops::Deref;

use parlor_core::error::{Quoted, Reason, Refusal, Result};
use parlor_core::time::Timestamp;

use crate::random::Random;

/// Base 32 without the letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
pub(crate) const LENGTH: usize = 20;
const RANDOM_BITS: u32 = 55;

/// The time and then random bits, so that new ids sort last and land on one page of an index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SessionId(String);

impl SessionId {
    pub(crate) fn new(now: Timestamp, random: &Random) -> Self {
        let random = u64::from_be_bytes(random.bytes()) >> (u64::BITS - RANDOM_BITS);
        let bits = (now.0 as u128) << RANDOM_BITS | u128::from(random);
        let letter = |place: usize| char::from(ALPHABET[(bits >> (5 * place)) as usize % 32]);
        Self((0..LENGTH).rev().map(letter).collect())
    }

    /// The id as a key that needs no allocation.
    pub(crate) fn to_bytes(&self) -> [u8; LENGTH] {
        self.0.as_bytes().first_chunk().copied().unwrap_or_default()
    }

    pub fn parse(typed: &str) -> Result<Self> {
        match typed.trim() {
            "" => Err(Reason::InvalidField.because("session_id is missing")),
            id if id.len() == LENGTH => Ok(Self(id.to_ascii_lowercase())),
            _ => Err(not_found(typed)),
        }
    }
}

impl Deref for SessionId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

pub(crate) fn not_found(id: &str) -> Refusal {
    Reason::SessionNotFound.because(format!("there is no session {}", Quoted(id)))
}
