//! Tokens: how they are made, and whom they stand for.

use std::sync::LazyLock;

use data_encoding::BASE32_DNSSEC;
use subtle::ConstantTimeEq;

use super::RequestId;
use super::session_id::not_found;
use crate::caller::Caller;
use crate::digest::{Fields, hmac};
use crate::error::{Reason, Refusal, Result};
use crate::referee::{Charter, Session, Status, TokenHash};
use crate::rules::{MAX_SEATS, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Seat(Seat),
    Owner,
    /// Holds the invite code of a waiting table.
    Guest,
    Spectator,
}

impl Role {
    pub fn seat(self) -> Option<Seat> {
        match self {
            Self::Seat(seat) => Some(seat),
            Self::Owner | Self::Guest | Self::Spectator => None,
        }
    }

    pub(super) fn as_seat(self) -> Result<Seat> {
        self.seat().ok_or_else(|| self.refused("a seat's token"))
    }

    pub(super) fn as_owner(self) -> Result<()> {
        if self == Self::Owner { Ok(()) } else { Err(self.refused("the owner's token")) }
    }

    pub(super) fn refused(self, needed: &str) -> Refusal {
        let (reason, held) = match self {
            Self::Seat(_) => (Reason::WrongRole, "is a seat's token"),
            Self::Owner => (Reason::WrongRole, "is the owner's, or left to the API key"),
            Self::Guest => (Reason::WrongRole, "is the invite code"),
            Self::Spectator => (Reason::BadToken, "is missing or spent"),
        };
        reason.because(format!("this call needs {needed}, and seat_token {held}"))
    }
}

/// The names of roles go into tokens and receipts, so they must not change between releases.
pub(super) const OWNER: &str = "owner";
pub(super) const INVITE: &str = "invite";

pub(super) fn seat_role(seat: Seat) -> &'static str {
    static ROLES: LazyLock<[String; MAX_SEATS]> =
        LazyLock::new(|| std::array::from_fn(|seat| format!("seat/{seat}")));
    &ROLES[seat]
}

/// Makes the tokens that one call hands out. Only their hashes are stored, yet a retry must get
/// them again; so they are derived from the request id, which only the caller has.
pub struct Mint(Vec<u8>);

impl Mint {
    pub fn new(request: Option<&RequestId>) -> Self {
        Self(request.map_or_else(|| rand::random::<[u8; 32]>().into(), |id| id.secret().into()))
    }

    pub fn token(&self, salt: &[u8; 16], role: &str) -> String {
        BASE32_DNSSEC.encode(&hmac(&self.0, &[salt, role.as_bytes()])[..20])
    }
}

pub fn hash(token: &str) -> TokenHash {
    Fields::new("token/1").with(token.trim().to_ascii_lowercase()).finish().into()
}

fn opens(presented: &TokenHash, stored: Option<&TokenHash>) -> bool {
    stored.is_some_and(|stored| stored.as_slice().ct_eq(presented.as_slice()).into())
}

/// All that a caller shows to get at a session.
#[derive(Clone)]
pub struct Credentials {
    caller: Caller,
    token: Option<TokenHash>,
}

impl Credentials {
    pub fn new(caller: Caller, token: &str) -> Self {
        Self { caller, token: (!token.trim().is_empty()).then(|| hash(token)) }
    }

    /// A token decides by itself, so a backend can act for one player and see only their view.
    pub fn identify(&self, session: &Session) -> Result<Role> {
        match &self.token {
            Some(token) => role_of(session, token),
            None => self.without_token(&session.charter, "seat_token"),
        }
    }

    pub fn check_invite(&self, session: &Session) -> Result<()> {
        match &self.token {
            Some(code) if opens(code, session.charter.invite.as_ref()) => Ok(()),
            Some(_) => Err(bad_token("invite_code is not this session's")),
            None => self.without_token(&session.charter, "invite_code").map(drop),
        }
    }

    pub(super) fn owned(&self, tenant: &str, owner: &TokenHash) -> bool {
        match (&self.token, &self.caller) {
            (Some(token), _) => opens(token, Some(owner)),
            (None, caller) => matches!(caller, Caller::Tenant(own) if **own == *tenant),
        }
    }

    fn without_token(&self, charter: &Charter, field: &str) -> Result<Role> {
        let missing = || format!("the session is private, and {field} is missing");
        match &self.caller {
            Caller::Tenant(own) if **own == charter.tenant => Ok(Role::Owner),
            Caller::Tenant(_) if charter.tenant != ANONYMOUS => Err(not_found(&charter.id)),
            _ if charter.public => Ok(Role::Spectator),
            Caller::Keyless => Err(Reason::ApiKeyNeeded.because(missing() + ", as is an API key")),
            _ => Err(bad_token(&missing())),
        }
    }
}

/// The tenant of callers without an API key. They share it, and so own nothing by it.
const ANONYMOUS: &str = "";

/// For a call that no token can authorise.
pub fn tenant_of(caller: &Caller) -> Result<&str> {
    match caller {
        Caller::Tenant(tenant) => Ok(tenant),
        Caller::Anonymous => Ok(ANONYMOUS),
        Caller::Keyless => Err(Reason::ApiKeyNeeded
            .because("this call needs an API key, sent as the header authorization: Bearer KEY")),
    }
}

pub fn role_of(session: &Session, token: &TokenHash) -> Result<Role> {
    let charter = &session.charter;
    let spectator = |why| charter.public.then_some(Role::Spectator).ok_or_else(|| bad_token(why));
    if let Some(seat) = session.players.iter().position(|seat| opens(token, seat.token.as_ref())) {
        Ok(Role::Seat(seat))
    } else if opens(token, Some(&charter.owner)) {
        Ok(Role::Owner)
    } else if !opens(token, charter.invite.as_ref()) {
        Err(bad_token("seat_token is not one of this session's tokens"))
    } else if session.status == Status::Waiting {
        Ok(Role::Guest)
    } else if session.open_seat().is_none() {
        spectator("the table is full, so its invite code is spent")
    } else {
        spectator("the session was aborted, so its invite code is spent")
    }
}

fn bad_token(why: &str) -> Refusal {
    Reason::BadToken.because(why)
}
