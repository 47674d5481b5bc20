//! Decides which role a caller has in a session.

mod caller;
mod retry;
pub(crate) mod tokens;

use std::sync::Arc;

use caller::ANONYMOUS_TENANT;
pub use caller::Caller;
use parlor_core::error::{Reason, Refusal, Result};
use parlor_core::referee::{SeatChoice, Session, SessionConfig, Status, Table, TokenHash};
use parlor_core::rules::Seat;
pub use retry::RequestId;
pub(crate) use retry::{Receipt, Receipts};
use tokens::{hash_token, tokens_match};

use crate::session_id::not_found;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Seat(Seat),
    Owner,
    /// Holds the invite code of a waiting table.
    Guest,
    Spectator,
}

/// A session with its game, and the role of whoever is to be shown it.
pub struct SessionView {
    pub table: Arc<Table>,
    pub role: Role,
}

impl Role {
    pub fn seat(self) -> Option<Seat> {
        match self {
            Self::Seat(seat) => Some(seat),
            Self::Owner | Self::Guest | Self::Spectator => None,
        }
    }

    pub(crate) fn require_seat(self) -> Result<Seat> {
        self.seat().ok_or_else(|| self.refusal("a seat's token"))
    }

    pub(crate) fn require_owner(self) -> Result<()> {
        if self == Self::Owner { Ok(()) } else { Err(self.refusal("the owner's token")) }
    }

    /// Tells a caller of this role that the call needs another token.
    pub(crate) fn refusal(self, needed: &str) -> Refusal {
        let (reason, held) = match self {
            Self::Seat(_) => (Reason::WrongRole, "is a seat's token"),
            Self::Owner => (Reason::WrongRole, "is the owner's, or left to the API key"),
            Self::Guest => (Reason::WrongRole, "is the invite code"),
            Self::Spectator => (Reason::BadToken, "is missing or spent"),
        };
        reason.because(format!("this call needs {needed}, and seat_token {held}"))
    }
}

/// The API key and the token that came with a call.
#[derive(Clone)]
pub struct Credentials {
    caller: Caller,
    token: Option<TokenHash>,
}

impl Credentials {
    pub fn new(caller: Caller, token: &str) -> Self {
        Self { caller, token: (!token.trim().is_empty()).then(|| hash_token(token)) }
    }

    /// A token overrides the API key, so a backend can act for one player and see only their view.
    pub(crate) fn role_in(&self, session: &Session) -> Result<Role> {
        match &self.token {
            Some(token) => role_of_token(session, token),
            None => self.role_without_token(&session.config, "seat_token"),
        }
    }

    /// Which seats the caller may join. Anyone may join a public session, but not in another's name.
    pub(crate) fn check_invite(&self, session: &Session) -> Result<SeatChoice> {
        match &self.token {
            Some(code) if tokens_match(code, session.config.invite.as_ref()) => {
                Ok(SeatChoice::First)
            }
            Some(_) => Err(bad_token("invite_code is not this session's")),
            None => Ok(match self.role_without_token(&session.config, "invite_code")? {
                Role::Owner => SeatChoice::First,
                _ => SeatChoice::FirstUnreserved,
            }),
        }
    }

    /// For a deleted or damaged session, of which only the tenant and the owner's token are known.
    pub(crate) fn is_owner(&self, tenant: &str, owner: &TokenHash) -> bool {
        match (&self.token, &self.caller) {
            (Some(token), _) => tokens_match(token, Some(owner)),
            (None, caller) => matches!(caller, Caller::Tenant(own) if **own == *tenant),
        }
    }

    fn role_without_token(&self, config: &SessionConfig, field: &str) -> Result<Role> {
        let missing = || format!("the session is private, and {field} is missing");
        match &self.caller {
            Caller::Tenant(own) if **own == config.tenant => Ok(Role::Owner),
            Caller::Tenant(_) if config.tenant != ANONYMOUS_TENANT => Err(not_found(&config.id)),
            _ if config.public => Ok(Role::Spectator),
            Caller::Keyless => Err(Reason::ApiKeyNeeded.because(missing() + ", as is an API key")),
            Caller::Tenant(_) | Caller::Anonymous => Err(bad_token(&missing())),
        }
    }
}

pub(crate) fn role_of_token(session: &Session, token: &TokenHash) -> Result<Role> {
    let config = &session.config;
    let spectator = |why| config.public.then_some(Role::Spectator).ok_or_else(|| bad_token(why));
    let seat = session.players.iter().position(|seat| tokens_match(token, seat.token.as_ref()));
    if let Some(seat) = seat {
        Ok(Role::Seat(seat))
    } else if tokens_match(token, Some(&config.owner)) {
        Ok(Role::Owner)
    } else if !tokens_match(token, config.invite.as_ref()) {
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
