//! Makes, hashes and compares the tokens of seats, owners and invites.

use std::sync::LazyLock;

use data_encoding::BASE32_DNSSEC;
use parlor_core::digest::{FieldHasher, hmac};
use parlor_core::referee::TokenHash;
use parlor_core::rules::{MAX_SEATS, Seat};
use subtle::ConstantTimeEq;

use super::RequestId;
use crate::random::Random;

// The names of roles are hashed into tokens and receipts, so they must never change.
pub(crate) const OWNER: &str = "owner";
pub(crate) const SPECTATOR: &str = "spectator";
pub(crate) const INVITE: &str = "invite";

pub(crate) fn seat_role(seat: Seat) -> &'static str {
    static ROLES: LazyLock<[String; MAX_SEATS]> =
        LazyLock::new(|| std::array::from_fn(|seat| format!("seat/{seat}")));
    &ROLES[seat]
}

/// Makes the tokens that one call returns. Only their hashes are stored, yet a retry must get
/// the same tokens again. So they are derived from the request id, which only the caller has.
pub(crate) struct TokenIssuer(Vec<u8>);

impl TokenIssuer {
    pub(crate) fn new(request: Option<&RequestId>, random: &Random) -> Self {
        Self(request.map_or_else(|| random.bytes::<32>().into(), |id| id.secret().into()))
    }

    pub(crate) fn token(&self, salt: &[u8; 16], role: &str) -> String {
        BASE32_DNSSEC.encode(&hmac(&self.0, &[salt, role.as_bytes()])[..20])
    }
}

pub(crate) fn hash_token(token: &str) -> TokenHash {
    FieldHasher::new("token/1").with(token.trim().to_ascii_lowercase()).finish().into()
}

pub(crate) fn tokens_match(presented: &TokenHash, stored: Option<&TokenHash>) -> bool {
    stored.is_some_and(|stored| stored.as_slice().ct_eq(presented.as_slice()).into())
}
