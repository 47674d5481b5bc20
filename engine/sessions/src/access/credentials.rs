//! Works out a caller's role from its API key and its token.

use parlor_core::error::{Reason, Refusal, Result};
use parlor_core::referee::{Pairing, SeatChoice, Session, SessionConfig, Status, TokenHash};
use parlor_core::rules::Seat;

use super::caller::ANONYMOUS_TENANT;
use super::tokens::{hash_token, tokens_match};
use super::{Caller, Role};
use crate::session_id::not_found;

/// The API key and the token that came with a call.
#[derive(Clone)]
pub struct Credentials {
    caller: Caller,
    pub(crate) claim: Claim,
}

/// What a call offers besides its API key.
#[derive(Clone)]
pub(crate) enum Claim {
    Nothing,
    Token(TokenHash),
    /// The key acts as this seat.
    Seat(Seat),
}

impl Credentials {
    pub fn new(caller: Caller, token: &str) -> Self {
        let claim =
            if token.trim().is_empty() { Claim::Nothing } else { Claim::Token(hash_token(token)) };
        Self { caller, claim }
    }

    pub(crate) fn as_seat(caller: Caller, seat: Seat) -> Self {
        Self { caller, claim: Claim::Seat(seat) }
    }

    /// A token overrides the API key, so a backend can act for one player and see only their view.
    pub(crate) fn role_in(&self, session: &Session) -> Result<Role> {
        let role = self.claimed_role(session)?;
        role.seat().map_or(Ok(()), |seat| session.check_held(seat))?;
        Ok(role)
    }

    /// The same, except that a seat which the key acts as may have become a bot's, or be open.
    pub(crate) fn claimed_role(&self, session: &Session) -> Result<Role> {
        match self.claim {
            Claim::Token(ref token) => role_of_token(session, token),
            Claim::Nothing => self.role_without_token(&session.config, "seat_token"),
            Claim::Seat(seat) => {
                self.check_key(&session.config, "as_seat")?;
                session.check_seat(seat).map(|()| Role::Seat(seat))
            }
        }
    }

    /// Which seats the caller may join. Anyone may join a public session, but not in another's name.
    pub(crate) fn check_invite(&self, session: &Session, player_id: &str) -> Result<SeatChoice> {
        let config = &session.config;
        let choice = match &self.claim {
            Claim::Token(code) if tokens_match(code, config.invite.as_ref()) => SeatChoice::First,
            Claim::Token(_) => return Err(bad_token("invite_code is not this session's")),
            _ if self.role_without_token(config, "invite_code")? == Role::Owner => {
                SeatChoice::First
            }
            _ => config.policy.check_uninvited_join().map(|()| SeatChoice::OwnOrUnreserved)?,
        };
        match config.pairing {
            Some(Pairing::Pool(_)) => Err(not_joined("FindSession")),
            Some(Pairing::Rematch { .. }) => Err(not_joined("Rematch")),
            None if player_id.is_empty() => Ok(choice),
            None => self.check_key(config, "player_id").map(|()| SeatChoice::OwnOrUnreserved),
        }
    }

    /// For a deleted or damaged session, of which only the tenant and the owner's token are known.
    pub(crate) fn is_owner(&self, tenant: &str, owner: &TokenHash) -> bool {
        match (&self.claim, &self.caller) {
            (Claim::Token(token), _) => tokens_match(token, Some(owner)),
            (Claim::Nothing, Caller::Tenant(own)) => **own == *tenant,
            _ => false,
        }
    }

    /// Refuses a field unless the call has the key of the session's tenant.
    fn check_key(&self, config: &SessionConfig, field: &str) -> Result<()> {
        let needs = || format!("{field} needs the API key of the tenant that has the session");
        match &self.caller {
            Caller::Tenant(own) if **own == config.tenant => Ok(()),
            Caller::Tenant(_) if config.tenant != ANONYMOUS_TENANT => Err(not_found(&config.id)),
            Caller::Tenant(_) => Err(Reason::WrongRole.because(needs() + ", and it has none")),
            Caller::Anonymous | Caller::Keyless => Err(Reason::ApiKeyNeeded.because(needs())),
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
    } else if tokens_match(token, config.spectator.as_ref()) {
        Ok(Role::InvitedSpectator)
    } else if !is_invitation(config, token) {
        Err(bad_token("seat_token is not one of this session's tokens"))
    } else if session.status == Status::Waiting {
        Ok(Role::Guest)
    } else if session.open_seat().is_none() {
        spectator("the table is full, so its invite code is spent")
    } else {
        spectator("the session was aborted, so its invite code is spent")
    }
}

fn is_invitation(config: &SessionConfig, token: &TokenHash) -> bool {
    let earlier = match &config.pairing {
        Some(Pairing::Rematch { tokens, .. }) => &tokens[..],
        _ => &[],
    };
    earlier.iter().chain([&config.invite]).any(|stored| tokens_match(token, stored.as_ref()))
}

fn not_joined(call: &str) -> Refusal {
    Reason::ForbiddenByPolicy.because(format!("this session's seats are taken only by {call}"))
}

fn bad_token(why: &str) -> Refusal {
    Reason::BadToken.because(why)
}
