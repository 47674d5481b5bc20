//! The id of a session.

use std::fmt;
use std::ops::Deref;

use parlor_core::error::{Quoted, Reason, Refusal, Result};
use parlor_core::time::Timestamp;

use crate::random::Random;

/// Base 32 without the letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
pub(crate) const LENGTH: usize = 20;
const RANDOM_BITS: u32 = 55;

/// The time and then random bits, so that new ids sort last and land on one page of an index.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SessionId([u8; LENGTH]);

impl SessionId {
    pub(crate) fn new(now: Timestamp, random: &Random) -> Self {
        let random = u64::from_be_bytes(random.bytes()) >> (u64::BITS - RANDOM_BITS);
        let bits = (now.0 as u128) << RANDOM_BITS | u128::from(random);
        let letter = |place: usize| ALPHABET[(bits >> (5 * place)) as usize % 32];
        Self(std::array::from_fn(|index| letter(LENGTH - 1 - index)))
    }

    pub(crate) fn to_bytes(&self) -> [u8; LENGTH] {
        self.0
    }

    pub fn parse(typed: &str) -> Result<Self> {
        if typed.trim().is_empty() {
            return Err(Reason::InvalidField.because("session_id is missing"));
        }
        let id: [u8; LENGTH] = typed.trim().as_bytes().try_into().map_err(|_| not_found(typed))?;
        Ok(Self(id.map(|byte| byte.to_ascii_lowercase())))
    }
}

impl Deref for SessionId {
    type Target = str;

    fn deref(&self) -> &str {
        str::from_utf8(&self.0).expect("it was made from text")
    }
}

impl fmt::Debug for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        str::fmt(self, formatter)
    }
}

pub(crate) fn not_found(id: &str) -> Refusal {
    Reason::SessionNotFound.because(format!("there is no session {}", Quoted(id)))
}
