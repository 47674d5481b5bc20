//! Decides which role a caller has in a session.

mod caller;
mod credentials;
mod retry;
pub(crate) mod tokens;

use std::sync::Arc;

pub use caller::Caller;
pub use credentials::Credentials;
pub(crate) use credentials::{Claim, role_of_token};
use parlor_core::error::{Reason, Refusal, Result};
use parlor_core::referee::Table;
use parlor_core::rules::Seat;
pub use retry::RequestId;
pub(crate) use retry::{Receipt, Receipts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Seat(Seat),
    Owner,
    /// Holds the invite code of a waiting table.
    Guest,
    /// Holds the spectators' token.
    InvitedSpectator,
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
            Self::Owner | Self::Guest | Self::InvitedSpectator | Self::Spectator => None,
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
            Self::InvitedSpectator => (Reason::WrongRole, "is the spectators' token"),
            Self::Spectator => (Reason::BadToken, "is missing or spent"),
        };
        reason.because(format!("this call needs {needed}, and seat_token {held}"))
    }
}
