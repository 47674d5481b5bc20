//! The calls that change who holds a seat.

use data_encoding::HEXLOWER;
use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{Command, Entropy, Holder, Pairing, Person, Session};
use parlor_core::rules::{Level, Seat};

use crate::access::tokens::{OWNER, TokenIssuer, hash_token, seat_role, tokens_match};
use crate::access::{Claim, role_of_token};
use crate::commands::{Authorised, Executed};
use crate::{Commands, Credentials, RequestId, Role, SessionId, SessionView};

pub struct JoinRequest {
    pub name: String,
    pub player_id: String,
    pub entropy: Entropy,
}

/// Whom the owner hands a seat to.
pub enum Replacement {
    Person { name: String, player_id: String },
    Bot(Level),
}

impl Commands {
    /// The credentials' token is the invite code. Returns the new seat's view and token.
    pub async fn join(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request_id: Option<RequestId>,
        JoinRequest { name, player_id, entropy }: JoinRequest,
    ) -> Result<(SessionView, String)> {
        let issuer = TokenIssuer::new(request_id.as_ref(), &self.random);
        let fingerprint =
            FieldHasher::new("join").with(&name).with(&entropy).with_fixed(&player_id);
        let receipt = request_id.map(|id| id.receipt("join", fingerprint));
        let authorise = move |session: &Session| {
            let seat = credentials.check_invite(session, &player_id)?;
            let token = issuer.token(&session.config.salt, "join");
            let person = Person {
                name: name.clone(),
                player_id: player_id.clone(),
                token: hash_token(&token),
            };
            let command = Ok(Command::Join { seat, person, entropy: entropy.clone() });
            Ok(Authorised { command, receipt, output: token })
        };
        let Executed { table, output: token, .. } = self.execute(id, authorise).await?;
        let role = role_of_token(&table.session, &hash_token(&token))?;
        Ok((SessionView { table, role }, token))
    }

    /// Returns a spectator's view, since the caller may no longer have a seat.
    pub async fn leave(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request_id: Option<RequestId>,
    ) -> Result<SessionView> {
        let authorise = move |session: &Session| {
            let role = credentials.claimed_role(session);
            // Leaving ends a token, so a retry is known by the token itself and not by its role.
            let scope = match &credentials.claim {
                Claim::Token(token) => format!("leave/{}", HEXLOWER.encode(token.as_slice())),
                Claim::Nothing | Claim::Seat(_) => seat_role(role.clone()?.require_seat()?).into(),
            };
            let receipt =
                request_id.as_ref().map(|id| id.receipt(&scope, FieldHasher::new("leave")));
            let command = role.and_then(|role| match role {
                Role::Guest => check_unclaimed(session, credentials).map(|()| Command::Decline),
                Role::Seat(seat) if is_invited(session, seat) => Ok(Command::Decline),
                _ => role.require_seat().map(|seat| Command::Leave { seat }),
            });
            Ok(Authorised { command, receipt, output: () })
        };
        let Executed { table, .. } = self.execute(id, authorise).await?;
        Ok(SessionView { table, role: Role::Spectator })
    }

    /// Returns the owner's view, and the seat's new token.
    pub async fn reset_token(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request_id: Option<RequestId>,
        seat: Seat,
    ) -> Result<(SessionView, String)> {
        let issuer = TokenIssuer::new(request_id.as_ref(), &self.random);
        let fingerprint = FieldHasher::new("reset").with_optional(Some(seat as u64));
        let receipt = request_id.map(|id| id.receipt(OWNER, fingerprint));
        let authorise = move |session: &Session| {
            credentials.role_in(session)?.require_owner()?;
            let token = issuer.token(&session.config.salt, &format!("reset/{seat}"));
            let command = Ok(Command::ResetToken { seat, token: hash_token(&token) });
            Ok(Authorised { command, receipt, output: token })
        };
        let Executed { table, output: token, .. } = self.execute(id, authorise).await?;
        Ok((SessionView { table, role: Role::Owner }, token))
    }

    /// Returns the owner's view, and the seat's new token, which is empty for a bot.
    pub async fn replace(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request_id: Option<RequestId>,
        seat: Seat,
        replacement: Replacement,
    ) -> Result<(SessionView, String)> {
        let issuer = TokenIssuer::new(request_id.as_ref(), &self.random);
        let fingerprint = FieldHasher::new("replace").with_optional(Some(seat as u64));
        let fingerprint = match &replacement {
            Replacement::Person { name, player_id } => fingerprint.with(name).with(player_id),
            Replacement::Bot(level) => fingerprint.with(level.name()),
        };
        let receipt = request_id.map(|id| id.receipt(OWNER, fingerprint));
        let authorise = move |session: &Session| {
            credentials.role_in(session)?.require_owner()?;
            let (holder, token) = match &replacement {
                Replacement::Person { name, player_id } => {
                    let token = issuer.token(&session.config.salt, &format!("replace/{seat}"));
                    let (name, player_id) = (name.clone(), player_id.clone());
                    (Holder::Person(Person { name, player_id, token: hash_token(&token) }), token)
                }
                Replacement::Bot(level) => (Holder::Bot(*level), String::new()),
            };
            let command = Ok(Command::Replace { seat, holder });
            Ok(Authorised { command, receipt, output: token })
        };
        let Executed { table, output: token, .. } = self.execute(id, authorise).await?;
        Ok((SessionView { table, role: Role::Owner }, token))
    }
}

/// Whether the seat is open and meant for one player, for whom the tenant's key can decline.
fn is_invited(session: &Session, seat: Seat) -> bool {
    let player = &session.players[seat];
    player.is_open() && (!player.player_id.is_empty() || session.config.rematch_of().is_some())
}

/// An old token declines a rematch only while its seat is open. That may since have changed hands.
fn check_unclaimed(session: &Session, credentials: &Credentials) -> Result<()> {
    let (Some(Pairing::Rematch { tokens, .. }), Claim::Token(token)) =
        (&session.config.pairing, &credentials.claim)
    else {
        return Ok(());
    };
    let mut seats = tokens.iter().zip(session.players.iter());
    if seats.any(|(old, player)| player.is_open() && tokens_match(token, old.as_ref())) {
        return Ok(());
    }
    Err(Reason::BadToken.because("the seat in the rematch is claimed, so it needs its new token"))
}
